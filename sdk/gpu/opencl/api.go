package opencl

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/adit-miner/adit/sdk/gpu/driver"
	"github.com/adit-miner/adit/sdk/internal/dl"
)

// Constants of cl.h and cl_ext.h.
const (
	errorAllocationFailure = -4
	errorInvalidBufferSize = -61

	platformName = 0x0902

	typeCPU = 1 << 1
	typeAll = 0xffffffff

	deviceType           = 0x1000
	deviceComputeUnits   = 0x1002
	deviceLargestBuffer  = 0x1010
	deviceGlobalMemory   = 0x101f
	deviceLocalMemory    = 0x1023
	deviceName           = 0x102b
	deviceVendor         = 0x102c
	driverVersion        = 0x102d
	deviceUnifiedMemory  = 0x1035
	deviceUUID           = 0x106a
	deviceComputeMajorNV = 0x4000
	deviceComputeMinorNV = 0x4001
	devicePCIBusNV       = 0x4008
	devicePCISlotNV      = 0x4009
	devicePCIDomainNV    = 0x400a
	deviceTopologyAMD    = 0x4037
	deviceBoardNameAMD   = 0x4038
	devicePCIBusInfo     = 0x410f

	memoryReadWrite = 1 << 0

	programBinarySizes = 0x1165
	programBinaries    = 0x1166
	programBuildLog    = 0x1183

	kernelWorkGroupSize = 0x11b0
	kernelLocalMemory   = 0x11b2

	eventExecutionStatus = 0x11d3
)

// handle is any of OpenCL's opaque pointers.
type handle uintptr

// cl is the part of OpenCL 1.2 that is used. load fills it in.
var cl struct {
	GetPlatformIDs  func(room uint32, platforms []handle, count *uint32) status                             `symbol:"clGetPlatformIDs"`
	GetDeviceIDs    func(platform handle, kind uint64, room uint32, devices []handle, count *uint32) status `symbol:"clGetDeviceIDs"`
	GetPlatformInfo infoFunc                                                                                `symbol:"clGetPlatformInfo"`
	GetDeviceInfo   infoFunc                                                                                `symbol:"clGetDeviceInfo"`
	GetProgramInfo  infoFunc                                                                                `symbol:"clGetProgramInfo"`
	GetEventInfo    infoFunc                                                                                `symbol:"clGetEventInfo"`

	GetProgramBuildInfo    deviceInfoFunc `symbol:"clGetProgramBuildInfo"`
	GetKernelWorkGroupInfo deviceInfoFunc `symbol:"clGetKernelWorkGroupInfo"`

	CreateContext      func(properties uintptr, count uint32, devices *handle, notify, data uintptr, err *status) handle `symbol:"clCreateContext"`
	CreateCommandQueue func(context, device handle, properties uint64, err *status) handle                               `symbol:"clCreateCommandQueue"`
	CreateBuffer       func(context handle, flags, size uint64, host uintptr, err *status) handle                        `symbol:"clCreateBuffer"`
	CreateKernel       func(program handle, name string, err *status) handle                                             `symbol:"clCreateKernel"`

	CreateProgramWithSource func(context handle, count uint32, texts **byte, sizes *uintptr, err *status) handle `symbol:"clCreateProgramWithSource"`
	CreateProgramWithBinary func(context handle, count uint32, devices *handle, sizes *uintptr, binaries **byte,
		results, err *status) handle `symbol:"clCreateProgramWithBinary"`
	BuildProgram func(program handle, count uint32, devices *handle, options string, notify, data uintptr) status `symbol:"clBuildProgram"`

	SetKernelArg         func(kernel handle, index uint32, size uintptr, value *byte) status `symbol:"clSetKernelArg"`
	EnqueueNDRangeKernel func(queue, kernel handle, dimensions uint32, offset, global, local *uintptr,
		waits uint32, waitList, event *handle) status `symbol:"clEnqueueNDRangeKernel"`
	EnqueueReadBuffer  copyFunc                  `symbol:"clEnqueueReadBuffer"`
	EnqueueWriteBuffer copyFunc                  `symbol:"clEnqueueWriteBuffer"`
	Flush              func(queue handle) status `symbol:"clFlush"`

	ReleaseEvent        func(handle) status `symbol:"clReleaseEvent"`
	ReleaseMemObject    func(handle) status `symbol:"clReleaseMemObject"`
	ReleaseKernel       func(handle) status `symbol:"clReleaseKernel"`
	ReleaseProgram      func(handle) status `symbol:"clReleaseProgram"`
	ReleaseCommandQueue func(handle) status `symbol:"clReleaseCommandQueue"`
	ReleaseContext      func(handle) status `symbol:"clReleaseContext"`
}

type (
	infoFunc       func(object handle, key uint32, room uintptr, out unsafe.Pointer, size *uintptr) status
	deviceInfoFunc func(object, device handle, key uint32, room uintptr, out unsafe.Pointer, size *uintptr) status
	copyFunc       func(queue, buffer handle, blocking uint32, offset, size uint64, data []byte, waits uint32, waitList, event *handle) status
)

var load = sync.OnceValue(func() error {
	library := "libOpenCL.so.1"
	switch runtime.GOOS {
	case "windows":
		library = "OpenCL.dll"
	case "darwin":
		library = "/System/Library/Frameworks/OpenCL.framework/OpenCL"
	}
	if err := dl.Bind(library, &cl); err != nil {
		return fmt.Errorf("no OpenCL driver: %w", err)
	}
	return nil
})

// status is an OpenCL error code.
type status int32

func (s status) check(doing string) error {
	switch s {
	case 0:
		return nil
	case errorAllocationFailure, errorInvalidBufferSize:
		return fmt.Errorf("%s: %w", doing, driver.ErrOutOfMemory)
	}
	return fmt.Errorf("%s: OpenCL error %d", doing, s)
}

func (f deviceInfoFunc) on(device handle) infoFunc {
	return func(object handle, key uint32, room uintptr, out unsafe.Pointer, size *uintptr) status {
		return f(object, device, key, room, out, size)
	}
}

// query reads a value of fixed size. It fails for a key from an extension that the device lacks.
func query[T any](f infoFunc, object handle, key uint32) (value T, ok bool) {
	ok = f(object, key, unsafe.Sizeof(value), unsafe.Pointer(&value), nil) == 0
	return value, ok
}

// queryText reads a string, or "" if there is none.
func queryText(f infoFunc, object handle, key uint32) string {
	var size uintptr
	if f(object, key, 0, nil, &size) != 0 || size == 0 {
		return ""
	}
	text := make([]byte, size)
	f(object, key, size, unsafe.Pointer(&text[0]), nil)
	return dl.String(text)
}
