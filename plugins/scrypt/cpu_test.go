package scrypt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

const unlimited = math.MaxUint64

// vectorLevels leaves out the last level, which is the reference.
func vectorLevels() []cpu.Level {
	levels := cpu.Levels()
	return levels[:len(levels)-1]
}

// The widths share one scratch, widest first, as they do while they are timed. The second N
// takes more than one call for each loop.
func TestEveryWidthMatchesTheReference(t *testing.T) {
	for _, level := range vectorLevels() {
		for n, widths := range map[int][]int{minCost: {96, 81, 64, 48, 33, 32, 17, 16, 9, 8, 3, 1}, 2 * turnsPerCall: {17, 2}} {
			var scratch []byte
			for _, ways := range widths {
				params := sdk.Params{costParameter.Name: strconv.Itoa(n), cpu.Ways: strconv.Itoa(ways)}
				kernel := cpuKernels(params, level, cpu.Budget{Scratch: unlimited, Width: unlimited})[0]
				if scratch == nil {
					scratch = make([]byte, kernel.Scratch)
				}
				t.Run(fmt.Sprintf("%s/N=%d/ways=%d", level, n, ways), func(t *testing.T) {
					checkKernel(t, kernel, params, scratch)
				})
			}
		}
	}
}

func checkKernel(t *testing.T, kernel cpu.Kernel, params sdk.Params, scratch []byte) {
	const first = 0xfffffff0
	beyond := scratch[kernel.Scratch:]
	clear(beyond)
	digests := make([]uint32, cpu.DigestWords*kernel.Width)
	kernel.Hash((*[sdk.HeaderSize]byte)(knownAnswer.Data), first, scratch[:kernel.Scratch], digests)
	if len(bytes.TrimLeft(beyond, "\x00")) > 0 {
		t.Error("the kernel wrote beyond its scratch")
	}
	hash, err := reference(t.Context(), sdk.Env{Params: params}, sdk.Setup{})
	if err != nil {
		t.Fatal(err)
	}
	for i := range kernel.Width {
		want, err := hash(sdk.Header.Input(knownAnswer.Data, uint64(first+uint32(i))))
		if err != nil {
			t.Fatal(err)
		}
		for word := range cpu.DigestWords {
			if digests[word*kernel.Width+i] != binary.LittleEndian.Uint32(want.Digest[4*word:]) {
				t.Fatalf("word %d of digest %d is wrong", word, i)
			}
		}
	}
}

func TestKernelsNarrowToTheBudget(t *testing.T) {
	const table = maxCost * rowSize
	params := sdk.Params{costParameter.Name: strconv.Itoa(maxCost)}
	for _, level := range vectorLevels() {
		for budget, want := range map[cpu.Budget]int{
			{Scratch: table / 2, Width: unlimited}:      1,
			{Scratch: table * 3 / 2, Width: unlimited}:  1,
			{Scratch: table * 11 / 2, Width: unlimited}: 5,
			{Scratch: unlimited, Width: unlimited}:      16,
			{Scratch: unlimited, Width: 3}:              3,
		} {
			if got := cpuKernels(params, level, budget)[0].Width; got != want {
				t.Errorf("%s with %+v: %d hashes at once, want %d", level, budget, got, want)
			}
		}
	}
}
