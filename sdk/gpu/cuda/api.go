package cuda

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"
	"uuid"

	"github.com/adit-miner/adit/sdk/gpu/driver"
	"github.com/adit-miner/adit/sdk/internal/dl"
)

// Constants of cuda.h.
const (
	errorOutOfMemory = 2

	contextBlockingSync = 0x04
	streamNonBlocking   = 0x1

	deviceMultiprocessors = 16
	deviceIntegrated      = 18
	devicePCIBus          = 33
	devicePCIDevice       = 34
	devicePCIDomain       = 50
	deviceComputeMajor    = 75
	deviceComputeMinor    = 76
	deviceMaxSharedOptIn  = 97

	functionMaxThreads       = 0
	functionStaticShared     = 1
	functionMaxDynamicShared = 8

	jitErrorLog     = 5
	jitErrorLogSize = 6
)

// cu is the part of the driver API that is used. load fills it in.
var cu struct {
	Init               func(flags uint32) result                                    `symbol:"cuInit"`
	DriverGetVersion   func(version *int32) result                                  `symbol:"cuDriverGetVersion"`
	GetErrorString     func(code result, text **byte) result                        `symbol:"cuGetErrorString"`
	DeviceGetCount     func(count *int32) result                                    `symbol:"cuDeviceGetCount"`
	DeviceGet          func(device *int32, ordinal int32) result                    `symbol:"cuDeviceGet"`
	DeviceGetName      func(name []byte, size, device int32) result                 `symbol:"cuDeviceGetName"`
	DeviceGetUUID      func(id *uuid.UUID, device int32) result                     `symbol:"cuDeviceGetUuid"`
	DeviceTotalMem     func(size *uint64, device int32) result                      `symbol:"cuDeviceTotalMem_v2"`
	DeviceGetAttribute func(value *int32, attribute, device int32) result           `symbol:"cuDeviceGetAttribute"`
	CtxCreate          func(context *uintptr, flags uint32, device int32) result    `symbol:"cuCtxCreate_v2"`
	CtxSetCurrent      func(context uintptr) result                                 `symbol:"cuCtxSetCurrent"`
	CtxDestroy         func(context uintptr) result                                 `symbol:"cuCtxDestroy_v2"`
	ModuleGetFunction  func(function *uintptr, module uintptr, name string) result  `symbol:"cuModuleGetFunction"`
	FuncGetAttribute   func(value *int32, attribute int32, function uintptr) result `symbol:"cuFuncGetAttribute"`
	FuncSetAttribute   func(function uintptr, attribute, value int32) result        `symbol:"cuFuncSetAttribute"`
	MemGetInfo         func(free, total *uint64) result                             `symbol:"cuMemGetInfo_v2"`
	MemAlloc           func(address *uint64, size uint64) result                    `symbol:"cuMemAlloc_v2"`
	MemFree            func(address uint64) result                                  `symbol:"cuMemFree_v2"`
	MemAllocHost       func(memory **byte, size uint64) result                      `symbol:"cuMemAllocHost_v2"`
	MemFreeHost        func(memory *byte) result                                    `symbol:"cuMemFreeHost"`
	StreamCreate       func(stream *uintptr, flags uint32) result                   `symbol:"cuStreamCreate"`
	StreamSynchronize  func(stream uintptr) result                                  `symbol:"cuStreamSynchronize"`
	StreamDestroy      func(stream uintptr) result                                  `symbol:"cuStreamDestroy_v2"`

	MemcpyHtoDAsync func(to uint64, from []byte, size uint64, stream uintptr) result `symbol:"cuMemcpyHtoDAsync_v2"`
	MemcpyDtoHAsync func(to []byte, from, size uint64, stream uintptr) result        `symbol:"cuMemcpyDtoHAsync_v2"`

	ModuleLoadDataEx func(module *uintptr, image string, options uint32, keys []int32, values []uintptr) result `symbol:"cuModuleLoadDataEx"`

	LaunchKernel func(function uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32,
		stream uintptr, params []unsafe.Pointer, extra uintptr) result `symbol:"cuLaunchKernel"`
}

var load = sync.OnceValue(func() error {
	library := "libcuda.so.1"
	if runtime.GOOS == "windows" {
		library = "nvcuda.dll"
	}
	if err := dl.Bind(library, &cu); err != nil {
		return fmt.Errorf("no NVIDIA driver: %w", err)
	}
	return cu.Init(0).check("starting the NVIDIA driver")
})

// result is a CUresult.
type result int32

func (r result) check(doing string) error {
	switch r {
	case 0:
		return nil
	case errorOutOfMemory:
		return fmt.Errorf("%s: %w", doing, driver.ErrOutOfMemory)
	}
	var text *byte
	cu.GetErrorString(r, &text)
	return fmt.Errorf("%s: %s (CUDA error %d)", doing, dl.GoString(text), r)
}
