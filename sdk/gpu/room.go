package gpu

import (
	"fmt"
	"math/bits"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

// Room is the memory that a kernel's plans have to fit their scratch into.
type Room struct{ Free, LargestBuffer uint64 }

// Room returns [Device.Memory] for planning. Where that is the machine's own memory, half is left
// to the system unless the operator has set a limit.
func (d *Device) Room() (room Room, err error) {
	room.Free, room.LargestBuffer, err = d.Memory()
	if d.Kind != sdk.DiscreteGPU && d.Env.Params.Int(MemoryLimitParameter) == 0 {
		room.Free /= 2
	}
	room.Free >>= d.halvings
	return room, err
}

// Scratch returns the most [Plan.ScratchBytes] that a plan with so many lanes can have.
func (r Room) Scratch(lanes int) uint64 {
	share := r.Free / uint64(lanes)
	// A lane also has its results, and drivers round every buffer up.
	share -= min(share, max(resultsSize, share/64))
	// Free memory wavers on a card that drives a display. Plans that followed it to the byte would
	// never be found in the tuning cache.
	const significantBits = 6
	step := uint64(1) << max(bits.Len64(share)-significantBits, 0)
	return min(share/step*step, r.LargestBuffer)
}

// Lack returns the error for a kernel whose smallest plan needs this much scratch in each of
// [DefaultLanes], which is more than there is.
func (r Room) Lack(scratchBytes uint64) error {
	if scratchBytes > r.LargestBuffer {
		return bufferTooSmall(scratchBytes, r.LargestBuffer)
	}
	return tooLittleFree(DefaultLanes*scratchBytes, DefaultLanes*r.Scratch(DefaultLanes))
}

func tooLittleFree(needed, free uint64) error {
	return fmt.Errorf("%w: %d bytes are needed and %d are free", driver.ErrOutOfMemory, needed, free)
}

func bufferTooSmall(needed, largestBuffer uint64) error {
	return fmt.Errorf("%w: %d bytes are needed and a buffer holds %d", driver.ErrOutOfMemory, needed, largestBuffer)
}
