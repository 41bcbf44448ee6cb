// Package driver is the one device interface that CUDA and OpenCL stand behind.
// All of it is safe for concurrent use, except that a Queue serves one goroutine at a time.
package driver

import (
	"errors"
	"fmt"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/diskcache"
)

// ErrOutOfMemory matches a failure to allocate on the device.
var ErrOutOfMemory = errors.New("out of device memory")

// Driver is a GPU interface. Its library is loaded on first use.
type Driver interface {
	// Name is sdk.CUDA or sdk.OpenCL.
	Name() string
	// Devices returns at least one device, or the reason why there is none.
	Devices() ([]sdk.Device, error)
	// Open claims a device by its ID. Compiled programs are kept in the cache.
	Open(id string, cache diskcache.Dir, log hclog.Logger) (Context, error)
}

// Context is an open device.
type Context interface {
	Device() sdk.Device
	Load(program Program) (Module, error)
	// Memory returns the bytes that can still be allocated, and the most that one buffer may hold.
	Memory() (free, largestBuffer uint64, err error)
	// Alloc returns a buffer whose content is undefined.
	Alloc(size uint64) (Buffer, error)
	// Free needs every launch that uses the buffer to have been waited for.
	Free(buffer Buffer) error
	NewQueue() (Queue, error)
	// Close needs the queues to have been closed and the buffers freed.
	Close() error
}

// Program is one kernel source in the forms that the drivers take.
type Program struct {
	Name string
	// Text is the source with its includes in place, for OpenCL.
	Text string
	// PTX is for CUDA, by the least compute capability that it runs on: 61 for 6.1.
	PTX map[int][]byte
}

// Module is a loaded program.
type Module interface {
	Function(name string) (Function, error)
}

// Function is a kernel's entry point.
type Function interface {
	MaxGroupSize() int
	// MaxSharedBytes is the most dynamic shared memory that one group can have.
	MaxSharedBytes() int
}

// Buffer is device memory. The zero Buffer is passed to a kernel as a null pointer.
type Buffer struct {
	Handle uint64
	Size   uint64
}

// Grid is the size of a launch.
type Grid struct {
	Groups    int
	GroupSize int
	// SharedBytes is for a kernel whose parameters end in DYNAMIC_SHARED_PARAMETER.
	SharedBytes int
}

// Queue runs commands in order. Those of different queues overlap.
type Queue interface {
	// Launch starts a kernel and does not wait. An argument is a Buffer, a uint32, a uint64, or a
	// []byte that holds a struct passed by value.
	Launch(function Function, grid Grid, args ...any) error
	// Write copies data to the device after the earlier commands, and waits.
	Write(buffer Buffer, offset uint64, data []byte) error
	// Read copies from the device after the earlier commands, and waits.
	Read(buffer Buffer, offset uint64, data []byte) error
	// Wait sleeps, without spinning, until the earlier commands are done.
	Wait() error
	Close() error
}

// PCIAddress formats an address as sdk.Device has it, so that both drivers give a card one ID.
func PCIAddress(domain, bus, device, function uint32) string {
	return fmt.Sprintf("%04x:%02x:%02x.%x", domain, bus, device, function)
}
