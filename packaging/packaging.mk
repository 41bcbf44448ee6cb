# Included by the Makefile. docs/installing.md and docs/fleets.md explain these targets.

PREFIX ?= /usr/local
# Some shells leave the tilde in PREFIX=~/x as it is.
TARGET_DIR = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
PLATFORMS := linux_amd64 linux_arm64 windows_amd64
PROGRAMS := ./host/cmd/adit $(PLUGINS:%=./plugins/%/cmd/...)

# NVML takes cgo, and a program needs the glibc that it was linked against.
FETCHED_SYSROOT := build/sysroot/x86_64-conda-linux-gnu/sysroot
SYSROOT ?= $(FETCHED_SYSROOT)

.PHONY: install uninstall dist $(PLATFORMS:%=release-%) package-test fleet-test shellcheck

# adit looks beside its real path, so only a link to it needs to be on the PATH.
install: build
	umask 022 && mkdir -p "$(TARGET_DIR)/bin" "$(TARGET_DIR)/lib/adit"
	install -m 755 bin/adit $(PLUGINS:%=bin/adit-plugin-%) "$(TARGET_DIR)/lib/adit"
	ln -sfn ../lib/adit/adit "$(TARGET_DIR)/bin/adit"

uninstall:
	cd "$(TARGET_DIR)" && rm -f bin/adit lib/adit/adit $(PLUGINS:%=lib/adit/adit-plugin-%)
	rmdir "$(TARGET_DIR)/lib/adit" 2>/dev/null || true

dist: $(PLATFORMS:%=release-%)
	packaging/dist.sh '$(VERSION)' $(PLATFORMS:%=build/release/%)

release-%: export CGO_ENABLED = 0
release-linux_amd64: export CGO_ENABLED = 1
release-linux_amd64: export CC = gcc --sysroot=$(abspath $(SYSROOT)) -B$(abspath $(SYSROOT))/usr/lib64
release-linux_amd64: | $(SYSROOT)

$(PLATFORMS:%=release-%): release-%:
	GOOS=$(firstword $(subst _, ,$*)) GOARCH=$(lastword $(subst _, ,$*)) $(GO_BUILD) -o build/release/$*/ $(PROGRAMS)

$(FETCHED_SYSROOT):
	@command -v micromamba >/dev/null || { echo 'install micromamba, or set SYSROOT: see docs/installing.md' >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(CURDIR)/build/sysroot --channel conda-forge sysroot_linux-64=2.17

package-test: dist
	rm -rf build/installed
	$(MAKE) install DESTDIR=build/installed PREFIX=/opt/made
	GOBIN=$(CURDIR)/build/installed/opt/go go install -trimpath ./...
	packaging/test/machine.sh packages.sh dist build/installed $(SYSROOT)

fleet-test: build
	packaging/test/nomad.sh bin
	packaging/test/kubernetes.sh bin

shellcheck:
	git grep -lzE '^#!.*sh$$|^# shellcheck shell=' | xargs -0 shellcheck --external-sources
