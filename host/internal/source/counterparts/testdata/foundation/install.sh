#!/bin/sh
# Installs foundation-stratum in this folder, and compiles its addons for the Node.js on the PATH.
set -eu
cd "$(dirname "$0")"
npm ci --ignore-scripts --no-audit --no-fund

# Node.js comes with the headers that node-gyp would otherwise download.
prefix=$(node --print 'path.resolve(process.execPath, "../..")')
# With strict aliasing GCC 12 gets the addon's scrypt wrong, and the pool refuses good shares as
# "low difficulty". The addon asks for an older C++ than Node's headers need.
npm_package_config_node_gyp_nodedir=$prefix CFLAGS=-fno-strict-aliasing CXXFLAGS=-std=c++20 \
	npm rebuild bignum foundation-multi-hashing
