package gpu

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/diskcache"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

// Device is an open GPU. It owns what is made through it, and is safe for concurrent use.
type Device struct {
	sdk.Device
	Env sdk.Env

	context driver.Context
	// halvings counts how often Room has proved too hopeful.
	halvings int

	mu      sync.Mutex
	modules []driver.Module
	// programs holds the checksum of each loaded source, for the tuning cache.
	programs  []string
	functions map[string]driver.Function
	buffers   []driver.Buffer
	queues    []driver.Queue
}

// OpenDevice claims a device. Back ends do that themselves; this is for tests of single kernels.
func OpenDevice(d driver.Driver, id string, env sdk.Env) (*Device, error) {
	context, err := d.Open(id, diskcache.Dir(env.CacheDir), env.Log)
	if err != nil {
		return nil, err
	}
	device := &Device{Device: context.Device(), Env: env, context: context, functions: map[string]driver.Function{}}
	device.Backend = d.Name()
	return device, nil
}

// Load compiles sources, at the same time, and makes their kernels known to [Device.Function].
func (d *Device) Load(sources ...Source) error {
	const step = "compiling kernels"
	var compiled uint64
	d.Env.Progress(step, compiled, uint64(len(sources)))
	failures := make([]error, len(sources))
	var compilers sync.WaitGroup
	for i, source := range sources {
		compilers.Go(func() {
			failures[i] = d.load(source)
			d.mu.Lock()
			defer d.mu.Unlock()
			compiled++
			d.Env.Progress(step, compiled, uint64(len(sources)))
		})
	}
	compilers.Wait()
	return errors.Join(failures...)
}

func (d *Device) load(source Source) error {
	program, err := source.Program()
	if err != nil {
		return err
	}
	module, err := d.context.Load(program)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.modules = append(d.modules, module)
	d.programs = append(d.programs, fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, program.Text, len(program.PTX)))))
	slices.Sort(d.programs)
	return nil
}

// Function finds a kernel, by name, in the loaded sources.
func (d *Device) Function(name string) (driver.Function, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if function, found := d.functions[name]; found {
		return function, nil
	}
	failure := fmt.Errorf("no source is loaded to find the kernel %s in", name)
	for _, module := range d.modules {
		function, err := module.Function(name)
		if err == nil {
			d.functions[name] = function
			return function, nil
		}
		failure = err
	}
	return nil, failure
}

// Memory returns the bytes that can still be allocated, and the most that one buffer may hold,
// within the operator's limits.
func (d *Device) Memory() (free, largestBuffer uint64, err error) {
	free, largestBuffer, err = d.context.Memory()
	if limit := uint64(d.Env.Params.Int(MemoryLimitParameter)) << 20; limit > 0 {
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, buffer := range d.buffers {
			limit -= min(limit, buffer.Size)
		}
		free = min(free, limit)
	}
	if limit := uint64(d.Env.Params.Int(BufferLimitParameter)) << 20; limit > 0 {
		largestBuffer = min(largestBuffer, limit)
	}
	return free, largestBuffer, err
}

// Alloc returns a buffer whose content is undefined. If there is no room, the error gives the
// bytes needed and free, and matches [driver.ErrOutOfMemory].
func (d *Device) Alloc(size uint64) (driver.Buffer, error) {
	free, largestBuffer, err := d.Memory()
	switch {
	case err != nil:
		return driver.Buffer{}, err
	case size > free:
		return driver.Buffer{}, tooLittleFree(size, free)
	case size > largestBuffer:
		return driver.Buffer{}, bufferTooSmall(size, largestBuffer)
	}
	buffer, err := d.context.Alloc(size)
	if err != nil {
		return driver.Buffer{}, fmt.Errorf("%w: %d bytes are needed", err, size)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.buffers = append(d.buffers, buffer)
	return buffer, nil
}

// Free gives a buffer back before the device closes. Every launch that uses it must have been
// waited for. The zero Buffer is ignored.
func (d *Device) Free(buffer driver.Buffer) error {
	if buffer.Handle == 0 {
		return nil
	}
	d.mu.Lock()
	d.buffers = slices.DeleteFunc(d.buffers, func(other driver.Buffer) bool { return other == buffer })
	d.mu.Unlock()
	return d.context.Free(buffer)
}

// NewQueue returns a queue that lasts until the device closes.
func (d *Device) NewQueue() (driver.Queue, error) {
	queue, err := d.context.NewQueue()
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.queues = append(d.queues, queue)
	return queue, nil
}

// Close waits for the queues and releases everything.
func (d *Device) Close() error {
	var failures []error
	for _, queue := range d.queues {
		failures = append(failures, queue.Close())
	}
	for _, buffer := range d.buffers {
		failures = append(failures, d.context.Free(buffer))
	}
	// After a fault on the device, all of these repeat it.
	return cmp.Or(append(failures, d.context.Close())...)
}
