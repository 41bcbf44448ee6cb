package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These treat a vector as half as many lanes of 64 bits. The bitwise operations serve both widths.

// Narrow makes the whole function compute only the first 128 bits of each vector. Many processors
// have more units of that width, which speeds up a single chain of hashes.
func (f *Func) Narrow() { f.spec = reg.S128 }

// Rotl64 rotates 64-bit lanes left by 0 to 63 bits.
func (f *Func) Rotl64(w *Word, count int) *Word {
	switch {
	case count == 0:
		return w
	case f.ISA == AVX512:
		return f.Immediate(build.VPROLQ, w, count)
	}
	return f.Xor(f.Immediate(build.VPSLLQ, w, count), f.Immediate(build.VPSRLQ, w, 64-count))
}

// Broadcast64 has in every 64-bit lane the value at an address, read at this step.
func (f *Func) Broadcast64(address operand.Mem) *Word {
	return f.record(source("", func(result operand.Op) { build.VPBROADCASTQ(address, result) }))
}
