#!/usr/bin/env bash
set -e
cd "$(dirname "$0")"
# shellcheck source=packaging/hiveos/h-manifest.conf
. ./h-manifest.conf
flags=()
# shellcheck source=/dev/null # written by h-config.sh
. "$CUSTOM_CONFIG_FILENAME"

mkdir -p "$(dirname "$CUSTOM_LOG_BASENAME")"
export ADIT_LOG_FILE=$CUSTOM_LOG_BASENAME.log ADIT_API_BIND=$CUSTOM_API_PORT
exec ./adit "${flags[@]}"
