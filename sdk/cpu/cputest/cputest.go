// Package cputest checks what a search cannot show of a [cpu.Kernel].
package cputest

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

// Sieves holds each sieve that this processor can run to its kernel's Hash. With many winners a
// sieve passes every group, so a search would not show that it overlooks some place in one.
func Sieves(t *testing.T, kernels map[cpu.Level][]cpu.Kernel, order sdk.ByteOrder) {
	t.Helper()
	for _, level := range cpu.Levels() {
		for _, kernel := range kernels[level] {
			t.Run(string(level), func(t *testing.T) { checkSieve(t, kernel, order) })
		}
	}
}

// checkSieve draws groups until each place has held the least digest of one.
func checkSieve(t *testing.T, kernel cpu.Kernel, order sdk.ByteOrder) {
	random := rand.NewChaCha8([32]byte{})
	for seen := map[int]bool{}; len(seen) < kernel.SieveWidth; {
		var header [sdk.HeaderSize]byte
		_, _ = random.Read(header[:])
		first := uint32(random.Uint64()) / uint32(kernel.SieveWidth) * uint32(kernel.SieveWidth)
		tops := groupTops(kernel, order, &header, first)
		least := slices.Min(tops)
		place := slices.Index(tops, least)
		seen[place] = true
		if kernel.Sieve(&header, first, 1, least) != 0 {
			t.Fatalf("the sieve overlooks place %d of the group from %d", place, first)
		}
		if least > 0 && kernel.Sieve(&header, first, 1, least-1) != 1 {
			t.Fatalf("the sieve passes the group from %d, which has no winner", first)
		}
	}
}

func groupTops(kernel cpu.Kernel, order sdk.ByteOrder, header *[sdk.HeaderSize]byte, first uint32) (tops []uint32) {
	scratch, digests := make([]byte, kernel.Scratch), make([]uint32, cpu.DigestWords*kernel.Width)
	for len(tops) < kernel.SieveWidth {
		kernel.Hash(header, first+uint32(len(tops)), scratch, digests)
		if order == sdk.LittleEndian {
			tops = append(tops, digests[len(digests)-kernel.Width:]...)
			continue
		}
		for _, word := range digests[:kernel.Width] {
			tops = append(tops, bits.ReverseBytes32(word))
		}
	}
	return tops[:kernel.SieveWidth]
}
