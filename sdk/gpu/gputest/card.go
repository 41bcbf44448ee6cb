package gputest

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/diskcache"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

// Card is a [driver.Driver] with one imaginary card. It enforces the card's limits, but runs no
// kernel, so a search finds nothing.
type Card struct {
	Model, Backend            string
	Units                     int
	Free, LargestBuffer       uint64
	MaxGroupSize, SharedBytes int
	// Kind is by default sdk.DiscreteGPU.
	Kind sdk.DeviceKind
	// Withheld is the part of Free that cannot be had after all, as OpenCL may find.
	Withheld uint64
	// Run stands in for each launch, if it is set.
	Run func(grid driver.Grid, nonces int)
}

// Name returns the card's Backend.
func (c Card) Name() string { return c.Backend }

// Devices lists the card.
func (c Card) Devices() ([]sdk.Device, error) { return []sdk.Device{c.device()}, nil }

// Open gives the card, with none of its memory in use.
func (c Card) Open(string, diskcache.Dir, hclog.Logger) (driver.Context, error) {
	return &openCard{card: c}, nil
}

func (c Card) device() sdk.Device {
	return sdk.Device{Name: c.Model, Kind: cmp.Or(c.Kind, sdk.DiscreteGPU), Units: c.Units, MemoryBytes: c.Free}
}

// openCard is the context, and each of its modules, functions and queues too.
type openCard struct {
	card               Card
	allocated, handles uint64
}

func (o *openCard) Device() sdk.Device                         { return o.card.device() }
func (o *openCard) Load(driver.Program) (driver.Module, error) { return o, nil }
func (o *openCard) Function(string) (driver.Function, error)   { return o, nil }
func (o *openCard) NewQueue() (driver.Queue, error)            { return o, nil }
func (o *openCard) MaxGroupSize() int                          { return o.card.MaxGroupSize }
func (o *openCard) MaxSharedBytes() int                        { return o.card.SharedBytes }
func (*openCard) Write(driver.Buffer, uint64, []byte) error    { return nil }
func (*openCard) Read(driver.Buffer, uint64, []byte) error     { return nil }
func (*openCard) Wait() error                                  { return nil }
func (*openCard) Close() error                                 { return nil }

func (o *openCard) Memory() (free, largestBuffer uint64, err error) {
	return o.card.Free - o.allocated, o.card.LargestBuffer, nil
}

func (o *openCard) Alloc(size uint64) (driver.Buffer, error) {
	switch {
	case size == 0:
		return driver.Buffer{}, errors.New("a buffer cannot be empty")
	case size > o.card.LargestBuffer || o.allocated+size+o.card.Withheld > o.card.Free:
		return driver.Buffer{}, driver.ErrOutOfMemory
	}
	o.allocated += size
	o.handles++
	return driver.Buffer{Handle: o.handles, Size: size}, nil
}

func (o *openCard) Free(buffer driver.Buffer) error {
	o.allocated -= buffer.Size
	return nil
}

func (o *openCard) Launch(_ driver.Function, grid driver.Grid, args ...any) error {
	if grid.Groups < 1 || grid.GroupSize < 1 || grid.GroupSize > o.card.MaxGroupSize || grid.SharedBytes > o.card.SharedBytes {
		return fmt.Errorf("the card cannot launch %+v", grid)
	}
	if o.card.Run != nil {
		const countInJob = 8
		o.card.Run(grid, int(binary.LittleEndian.Uint32(args[0].([]byte)[countInJob:])))
	}
	return nil
}
