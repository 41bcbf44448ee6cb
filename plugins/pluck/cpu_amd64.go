//go:build !purego

package pluck

import (
	"crypto/sha256"
	"encoding/binary"
	"unsafe"

	"github.com/adit-miner/adit/plugins/pluck/internal/layout"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

var cpuKernels = map[cpu.Level][]cpu.Kernel{
	cpu.AVX2:   {cpuKernel(8, roundsAVX2)},
	cpu.AVX512: {cpuKernel(16, roundsAVX512)},
}

func cpuKernel(width int, rounds func(memories *byte)) cpu.Kernel {
	hash := func(header *[sdk.HeaderSize]byte, first uint32, scratch []byte, digests []uint32) {
		lanes := unsafe.Slice((*layout.Lane)(unsafe.Pointer(&scratch[0])), width)
		for i := range lanes {
			seed := sha256.Sum256(sdk.Header.Input(header[:], uint64(first+uint32(i))))
			// The rest of the memory is written before it is read.
			clear(lanes[i].Memory[:layout.FirstRound])
			copy(lanes[i].Memory[:], seed[:])
		}
		rounds(&scratch[0])
		for i := range lanes {
			for word := range cpu.DigestWords {
				digests[word*width+i] = binary.LittleEndian.Uint32(lanes[i].Memory[4*word:])
			}
		}
	}
	return cpu.Kernel{Hash: hash, Width: width, Scratch: width * int(unsafe.Sizeof(layout.Lane{}))}
}
