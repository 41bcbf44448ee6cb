VERSION ?= $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null | sed 's/^v//' | grep . || echo 0.1.0)
PLUGINS := $(notdir $(wildcard plugins/*))
GO_BUILD := go build -trimpath -ldflags='-s -w -X main.version=$(VERSION)'

# go-nvml's bindings cover functions that NVIDIA has deprecated.
export CGO_CFLAGS ?= -O2 -g -Wno-deprecated-declarations

# Folders that start with an underscore, which ./... leaves out.
GENERATORS := ./sdk/gpu/_ptxgen
ASM_GENERATORS := $(addprefix ./,$(sort $(dir $(wildcard plugins/*/_asm/*.go sdk/chain/stages/*/_asm/*.go sdk/cpu/_asm/*/*.go))))

.PHONY: build plugin run test race lint cross generate check-generated gpu-test bench-build bench soak clean

build:
	$(GO_BUILD) -o bin/ ./host/cmd/adit $(PLUGINS:%=./plugins/%/cmd/...)

plugin:
	$(if $(filter $(NAME),$(PLUGINS)),,$(error say which one: make plugin NAME=…, one of $(PLUGINS)))
	$(GO_BUILD) -o bin/ ./plugins/$(NAME)/cmd/...

run: build
	bin/adit demo $(ARGS)

# Go's cache of results cannot see that the programs which some tests build have changed.
test:
	go test -count=1 -timeout 20m -tags bench $(TESTFLAGS) ./...

race:
	go test -count=1 -timeout 30m -race -short ./host/... ./sdk/...

# The assembly generators have a module file of their own. golangci-lint refuses -modfile, so an
# overlay stands in for it.
lint: shellcheck
	go vet -tags bench ./... $(GENERATORS)
	golangci-lint run ./... $(GENERATORS)
	mkdir -p build
	echo '{"Replace": {"go.mod": "asm.mod", "go.sum": "asm.sum"}}' >build/asm.json
	GOFLAGS="$$(go env GOFLAGS) -overlay=build/asm.json" golangci-lint run $(ASM_GENERATORS)
	cd host/internal/api/web && npm run check

cross:
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -trimpath ./...
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go build -trimpath ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -trimpath ./...
	go build -tags purego ./...

generate:
	@nvcc --version | grep -q 'release 12\.0,' || { echo 'nvcc 12.0 must be on the PATH: see docs/development.md' >&2; exit 1; }
	go generate ./...

# The PTX generator skips what its stamp calls fresh, so the PTX goes first. On the way, clang
# compiles every kernel for an AMD card.
check-generated:
	git ls-files -z '*.ptx' | xargs -0 rm
	ADIT_AMD_TARGET=gfx1030 $(MAKE) generate
	@git status --porcelain | { ! grep .; } || { echo 'these are stale: run make generate and commit' >&2; exit 1; }

# Builds build/gpu-test, which can be copied to a machine that has a GPU and no Go.
gpu-test:
	mkdir -p build/gpu-test
	go test -c -trimpath -ldflags='-s -w' -o build/gpu-test/ $(PLUGINS:%=./plugins/%) ./sdk/chain
	cp scripts/gpu-test.sh build/gpu-test/run
	@echo 'Now run build/gpu-test/run on a machine with a GPU.'

# Builds build/bench, which can be copied to a machine that has no Go. The CUDA scaffold needs nvcc.
# The tag keeps these programs out of `go install ./...`.
bench-build: build
	rm -rf build/bench build/scaffolds
	mkdir -p build/bench build/scaffolds
	cp bin/adit $(PLUGINS:%=bin/adit-plugin-%) build/bench/
	$(GO_BUILD) -tags bench -o build/bench/run ./tools/bench
	$(GO_BUILD) -tags bench -o build/bench/ ./tools/bench/simulated/adit-plugin-simulated
	cd build/scaffolds && for lang in go c $(if $(shell command -v nvcc),cuda); do \
		../bench/adit plugin new scaffold-$$lang --lang $$lang >/dev/null && \
		GOFLAGS="$$(go env GOFLAGS) -trimpath -ldflags=-s" $(MAKE) -s -C scaffold-$$lang && \
		cp scaffold-$$lang/adit-plugin-* ../bench/ || exit; \
	done

bench: bench-build
	build/bench/run $(ARGS)

soak:
	ADIT_SOAK=10m go test -count=1 -timeout 20m -p 1 -run 'TestSoak|TestPluginIsReplacedWhileMining' -v ./host/internal/rig ./host/internal/e2e

clean:
	rm -rf bin build dist

include packaging/packaging.mk
