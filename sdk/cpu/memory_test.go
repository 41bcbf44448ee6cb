package cpu

import (
	"math"
	"testing"
	"unsafe"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestAllocIsAlignedToHugePages(t *testing.T) {
	const size = hugePageSize + 1
	memory, err := Alloc(size)
	if err != nil {
		t.Fatal(err)
	}
	if len(memory.Bytes) != size || uintptr(unsafe.Pointer(&memory.Bytes[0]))%hugePageSize != 0 {
		t.Errorf("got %d bytes at %p", len(memory.Bytes), memory.Bytes)
	}
	memory.Bytes[size-1] = 1
	for range 2 {
		if err := memory.Free(); err != nil {
			t.Error(err)
		}
	}
}

func TestAllocReportsARefusal(t *testing.T) {
	if _, err := Alloc(math.MaxInt / 2); err == nil {
		t.Error("half of all addresses were allocated")
	}
}

// The machine's own figure has already left out what the caller holds.
func TestHeldMemoryCountsOnlyAgainstAContainersLimit(t *testing.T) {
	_, noLimit := memlimit.FromCgroup()
	available, err := AvailableMemory(math.MaxUint64)
	if err != nil || (available > 0) != (noLimit != nil) {
		t.Errorf("%d bytes are available (%v); the container's limit: %v", available, err, noLimit)
	}
}
