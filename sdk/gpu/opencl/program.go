package opencl

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/diskcache"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

// takesInlinePTX is true of NVIDIA's own compiler, for the cards that the kernels' PTX is written for.
func (c card) takesInlinePTX() bool {
	major, _ := query[uint32](cl.GetDeviceInfo, c.handle, deviceComputeMajorNV)
	minor, _ := query[uint32](cl.GetDeviceInfo, c.handle, deviceComputeMinorNV)
	return c.platform == "NVIDIA CUDA" && 10*major+minor >= 61
}

// Load builds the program's source, or the binary that an earlier build left in the cache.
func (c *context) Load(program driver.Program) (driver.Module, error) {
	options := "-cl-std=CL1.2"
	if c.card.takesInlinePTX() {
		options += " -DINLINE_PTX"
	}
	key := diskcache.Key("opencl", c.card.Name, c.card.Driver, options, program.Text)
	if binary, cached := c.cache.Load(key); cached {
		built, err := c.build(binary, options, func(data **byte, size *uintptr, s *status) handle {
			return cl.CreateProgramWithBinary(c.handle, 1, &c.card.handle, size, data, nil, s)
		})
		if err == nil {
			return built, nil
		}
	}
	built, err := c.build([]byte(program.Text), options, func(data **byte, size *uintptr, s *status) handle {
		return cl.CreateProgramWithSource(c.handle, 1, data, size, s)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program.Name, err)
	}
	// PoCL has a cache of its own, and asking it for a binary compiles every kernel once more.
	if c.cache != "" && c.card.Kind != sdk.EmulatedGPU {
		if err := c.cache.Store(key, built.binary()); err != nil {
			c.log.Warn("cannot cache the compiled kernel", "error", err)
		}
	}
	return built, nil
}

func (c *context) build(input []byte, options string, create func(data **byte, size *uintptr, s *status) handle) (*module, error) {
	data, size := &input[0], uintptr(len(input))
	var pinner runtime.Pinner
	pinner.Pin(data)
	defer pinner.Unpin()
	var s status
	program := create(&data, &size, &s)
	if err := s.check("creating a program"); err != nil {
		return nil, err
	}
	if err := cl.BuildProgram(program, 1, &c.card.handle, options, 0, 0).check("compiling"); err != nil {
		defer cl.ReleaseProgram(program)
		return nil, fmt.Errorf("%w: %.4000s", err, queryText(cl.GetProgramBuildInfo.on(c.card.handle), program, programBuildLog))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.programs = append(c.programs, program)
	return &module{context: c, handle: program}, nil
}

type module struct {
	context *context
	handle  handle
}

// binary returns the compiled program, or nothing if the driver keeps it to itself.
func (m *module) binary() []byte {
	size, _ := query[uintptr](cl.GetProgramInfo, m.handle, programBinarySizes)
	if size == 0 {
		return nil
	}
	binary := make([]byte, size)
	data := &binary[0]
	var pinner runtime.Pinner
	pinner.Pin(data)
	defer pinner.Unpin()
	if cl.GetProgramInfo(m.handle, programBinaries, unsafe.Sizeof(data), unsafe.Pointer(&data), nil) != 0 {
		return nil
	}
	return binary
}

func (m *module) Function(name string) (driver.Function, error) {
	c := m.context
	var s status
	kernel := cl.CreateKernel(m.handle, name, &s)
	if err := s.check("finding the kernel " + name); err != nil {
		return nil, err
	}
	info := cl.GetKernelWorkGroupInfo.on(c.card.handle)
	maxThreads, _ := query[uintptr](info, kernel, kernelWorkGroupSize)
	staticShared, _ := query[uint64](info, kernel, kernelLocalMemory)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kernels = append(c.kernels, kernel)
	return &function{handle: kernel, maxThreads: int(maxThreads), maxShared: int(c.card.localMemory) - int(staticShared)}, nil
}

type function struct {
	handle                handle
	maxThreads, maxShared int
	// arguments is held from setting them until the launch, because they belong to the kernel.
	arguments sync.Mutex
}

func (f *function) MaxGroupSize() int { return f.maxThreads }

func (f *function) MaxSharedBytes() int { return f.maxShared }
