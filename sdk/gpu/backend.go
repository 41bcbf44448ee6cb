package gpu

import (
	"context"
	"errors"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu/cuda"
	"github.com/adit-miner/adit/sdk/gpu/driver"
	"github.com/adit-miner/adit/sdk/gpu/opencl"
)

// The parameters that every GPU back end has. A kernel's Plans honour the first two through
// [sdk.Params.Choices].
const (
	GroupSizeParameter     = "group-size"
	GroupsPerUnitParameter = "groups-per-unit"
	MemoryLimitParameter   = "memory-limit"
	BufferLimitParameter   = "buffer-limit"
)

// Backends returns the kernel's CUDA and OpenCL back ends.
func Backends(kernel Kernel) []sdk.Backend {
	return []sdk.Backend{Backend(cuda.Driver{}, kernel), Backend(opencl.Driver{}, kernel)}
}

// BuiltBackends is [Backends] for a plugin that may have been built without nvcc. It leaves out CUDA
// unless there is PTX of the source as it now stands, and NVIDIA's cards then mine on OpenCL.
func BuiltBackends(kernel Kernel) []sdk.Backend {
	if program, _ := kernel.Source.Program(); len(program.PTX) == 0 {
		return []sdk.Backend{Backend(opencl.Driver{}, kernel)}
	}
	return Backends(kernel)
}

// Backend returns the kernel's back end on one driver.
func Backend(d driver.Driver, kernel Kernel) sdk.Backend { return backend{d, kernel} }

type backend struct {
	driver driver.Driver
	kernel Kernel
}

func (b backend) Name() string { return b.driver.Name() }

func (b backend) Devices() ([]sdk.Device, error) { return b.driver.Devices() }

func (backend) Parameters() []sdk.Parameter {
	const mostMiB = 1 << 24
	return []sdk.Parameter{
		{Name: GroupSizeParameter, Summary: "threads in a GPU work group", Parse: sdk.IntegerIn(1, 1024)},
		{Name: GroupsPerUnitParameter, Summary: "work groups of one launch on each multiprocessor", Parse: sdk.IntegerIn(1, 4096)},
		{Name: MemoryLimitParameter, Summary: "most GPU memory to use, in MiB", Parse: sdk.IntegerIn(1, mostMiB)},
		{Name: BufferLimitParameter, Summary: "largest GPU buffer to allocate, in MiB", Parse: sdk.IntegerIn(1, mostMiB)},
	}
}

func (b backend) Open(ctx context.Context, env sdk.Env, request sdk.OpenRequest) (sdk.Searcher, error) {
	device, err := OpenDevice(b.driver, request.DeviceID, env)
	if err != nil {
		return nil, err
	}
	s := &searcher{kernel: b.kernel, algorithm: request.Algorithm.Name(), device: device, launcher: singleLaunch{device}}
	if err := s.open(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}
