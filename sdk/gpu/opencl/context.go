package opencl

import (
	"errors"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/diskcache"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

type context struct {
	card   card
	handle handle
	cache  diskcache.Dir
	log    hclog.Logger

	mu sync.Mutex
	// housekeeping is the queue that touches new buffers.
	housekeeping      driver.Queue
	allocated         uint64
	kernels, programs []handle
}

func openContext(card card, cache diskcache.Dir, log hclog.Logger) (*context, error) {
	c := &context{card: card, cache: cache, log: log}
	var s status
	c.handle = cl.CreateContext(0, 1, &card.handle, 0, 0, &s)
	err := s.check("opening the device")
	if err == nil {
		c.housekeeping, err = c.NewQueue()
	}
	return c, err
}

func (c *context) Device() sdk.Device { return c.card.Device }

// Memory is an estimate: OpenCL cannot say what the driver and other programs hold.
func (c *context) Memory() (free, largestBuffer uint64, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	used := c.allocated + c.card.MemoryBytes/64 + 256<<20
	return c.card.MemoryBytes - min(used, c.card.MemoryBytes), c.card.largestBuffer, nil
}

func (c *context) Alloc(size uint64) (driver.Buffer, error) {
	var s status
	memory := cl.CreateBuffer(c.handle, memoryReadWrite, size, 0, &s)
	if err := s.check("allocating"); err != nil {
		return driver.Buffer{}, err
	}
	buffer := driver.Buffer{Handle: uint64(memory), Size: size}
	c.mu.Lock()
	defer c.mu.Unlock()
	// Drivers allocate on first use, and would otherwise report a lack of memory at a launch.
	if err := c.housekeeping.Write(buffer, 0, []byte{0}); err != nil {
		cl.ReleaseMemObject(memory)
		return driver.Buffer{}, err
	}
	c.allocated += size
	return buffer, nil
}

func (c *context) Free(buffer driver.Buffer) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.allocated -= buffer.Size
	return cl.ReleaseMemObject(handle(buffer.Handle)).check("freeing memory")
}

func (c *context) Close() error {
	for _, kernel := range c.kernels {
		cl.ReleaseKernel(kernel)
	}
	for _, program := range c.programs {
		cl.ReleaseProgram(program)
	}
	return errors.Join(c.housekeeping.Close(), cl.ReleaseContext(c.handle).check("closing the device"))
}
