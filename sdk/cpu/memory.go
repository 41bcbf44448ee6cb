package cpu

import (
	"fmt"
	"unsafe"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/edsrzf/mmap-go"
	"github.com/shirou/gopsutil/v4/mem"
)

// Memory lies outside Go's heap, so the collector neither counts it nor holds it back.
type Memory struct {
	// Bytes start as zeros, on a page boundary.
	Bytes   []byte
	mapping mmap.MMap
}

// Alloc maps memory, on huge pages where the system has them. The thread that first writes to a
// page decides which NUMA node it is on.
func Alloc(size int) (*Memory, error) {
	if size == 0 {
		return &Memory{}, nil
	}
	// Only whole, aligned huge pages are used as such. The slack is never touched.
	mapping, err := mmap.MapRegion(nil, size+2*hugePageSize, mappingMode, mmap.ANON, 0)
	if err != nil {
		return nil, fmt.Errorf("allocate %d bytes: %w", size, err)
	}
	adviseHugePages(mapping)
	start := -uintptr(unsafe.Pointer(&mapping[0])) % hugePageSize
	return &Memory{Bytes: mapping[start:][:size:size], mapping: mapping}, nil
}

const hugePageSize = 2 << 20

// Free returns the memory to the system. Nothing may use Bytes afterwards.
func (m *Memory) Free() error {
	if m.mapping == nil {
		return nil
	}
	m.Bytes = nil
	return m.mapping.Unmap()
}

// AvailableMemory returns the bytes that the machine can give without swapping or, if that is
// less, what a container's limit leaves to a caller that holds so many already.
func AvailableMemory(held uint64) (uint64, error) {
	machine, err := mem.VirtualMemory()
	if err != nil {
		return 0, fmt.Errorf("measure available memory: %w", err)
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		return min(machine.Available, limit-min(limit, held)), nil
	}
	return machine.Available, nil
}
