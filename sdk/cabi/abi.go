package cabi

import (
	"structs"
	"unsafe"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

// This file is the Go side of adit.h.

// Version is ADIT_ABI_VERSION.
const Version = 1

const maxParameters = 8

var backendFlags = map[string]uint32{sdk.CPU: 1, sdk.CUDA: 2, sdk.OpenCL: 4}

type cParameter struct {
	_                         structs.HostLayout
	name, summary             *byte
	least, most, defaultValue int32
}

type cFile struct {
	_          structs.HostLayout
	name, text *byte
}

type cDescription struct {
	_                                  structs.HostLayout
	name, version, summary             *byte
	family, digestOrder, coinbaseHash  *byte
	difficultyMultiplier               float64
	knownInput, knownDigest, knownSeed *byte
	parameters                         *cParameter
	extraSize, backends                uint32
	kernel                             *cFile
}

type cSetup struct {
	_          structs.HostLayout
	parameters [maxParameters]int32
	height     int64
	seedSize   uint32
	seed       [32]byte
}

type cOutput struct {
	_             structs.HostLayout
	digest, extra [32]byte
}

type cWork struct {
	_      structs.HostLayout
	start  uint64
	count  uint32
	target [32]byte
	data   [80]byte
}

type cSolution struct {
	_      structs.HostLayout
	nonce  uint64
	output cOutput
}

type cDevice struct {
	_                 structs.HostLayout
	setup             cSetup
	backend, capacity uint32
	pciAddress        [16]byte
	lanes, granule    uint32
	// The library keeps its state here.
	_ uintptr
}

// The functions, in the groups that are bound together.
type (
	versionAPI struct {
		Version func() uint32 `symbol:"adit_abi_version"`
	}
	requiredAPI struct {
		Describe func() *cDescription                                                    `symbol:"adit_describe"`
		Hash     func(setup *cSetup, input []byte, size uintptr, output *cOutput) string `symbol:"adit_hash"`
	}
	searchAPI struct {
		Search func(device *cDevice, lane uint32, work *cWork, solutions []cSolution, found *uint32) string `symbol:"adit_search"`
	}
	openAPI struct {
		Open func(*cDevice) string `symbol:"adit_open"`
	}
	closeAPI struct {
		Close func(*cDevice) `symbol:"adit_close"`
	}
	prepareAPI struct {
		Prepare func(device *cDevice, done, total *uint64) string `symbol:"adit_prepare"`
	}
	wordsAPI struct {
		KernelWords func(data []byte, words *[gpu.JobWords]uint32) `symbol:"adit_kernel_words"`
	}
)

// list reads a C array, which may be null, up to the element that ends it.
func list[T any](next *T, ends func(T) bool) []T {
	var elements []T
	for ; next != nil && !ends(*next); next = (*T)(unsafe.Add(unsafe.Pointer(next), unsafe.Sizeof(*next))) {
		elements = append(elements, *next)
	}
	return elements
}
