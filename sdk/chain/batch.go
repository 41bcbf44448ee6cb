package chain

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/klauspost/cpuid/v2"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

// BatchSize is the length of a [Batch]: two sets of lanes in AVX-512.
const BatchSize = 32

// Batch is what one stage hands to the next on the CPU.
type Batch = [BatchSize]Value

// Routine is a stage's vector code for one instruction set.
type Routine struct {
	// Name tells a stage's routines apart in tests.
	Name  string
	Level cpu.Level
	// Needs lists the extensions that it uses beyond the level.
	Needs []cpuid.FeatureID
	// Hash replaces each value by its hash.
	Hash func(values *Batch)
	// Start is what a [Head] has instead. It hashes the header with the nonces from first on,
	// which wrap at 2^32.
	Start func(values *Batch, header *[sdk.HeaderSize]byte, first uint32)
}

// RunsAt reports whether this processor can run the routine when it is held to a level.
func (r Routine) RunsAt(level cpu.Level) bool {
	levels := cpu.Levels()
	most := slices.Index(levels, level)
	return most >= 0 && slices.Contains(levels[most:], r.Level) && cpuid.CPU.Supports(r.Needs...)
}

// Routine returns what the CPU back end runs at a level: the first of the stage's routines that
// can run there, or else its reference.
func (s Stage) Routine(level cpu.Level) Routine {
	for _, routine := range s.Routines {
		if routine.RunsAt(level) {
			return routine
		}
	}
	return Routine{
		Name:  "reference",
		Level: cpu.Portable,
		Hash: func(values *Batch) {
			for i := range values {
				values[i] = s.Hash(values[i][:])
			}
		},
		Start: func(values *Batch, header *[sdk.HeaderSize]byte, first uint32) {
			for i := range values {
				values[i] = s.Hash(sdk.Header.Input(header[:], uint64(first+uint32(i))))
			}
		},
	}
}

func (c Chain) cpuKernels(_ sdk.Params, level cpu.Level, _ cpu.Budget) []cpu.Kernel {
	routines := make([]Routine, len(c.stages))
	for i, stage := range c.stages {
		routines[i] = stage.Routine(level)
	}
	hash := func(header *[sdk.HeaderSize]byte, first uint32, scratch []byte, digests []uint32) {
		values := (*Batch)(unsafe.Pointer(&scratch[0]))
		routines[0].Start(values, header, first)
		for i := range routines[1:] {
			routines[1+i].Hash(values)
		}
		for i := range values {
			for w := range cpu.DigestWords {
				digests[w*BatchSize+i] = binary.LittleEndian.Uint32(values[i][4*w:])
			}
		}
	}
	return []cpu.Kernel{{Hash: hash, Width: BatchSize, Scratch: BatchSize * ValueSize}}
}
