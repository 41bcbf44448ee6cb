package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These treat a vector as half as many lanes of 64 bits. The bitwise operations serve both widths.

// Lanes64 returns the number of 64-bit words in a vector.
func (isa ISA) Lanes64() int { return isa.Lanes / 2 }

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

// Const64 has the value in every 64-bit lane. Unlike [Func.Const] it is not folded, unless it is 0.
func (f *Func) Const64(value uint64) *Word {
	if value == 0 {
		return f.Const(0)
	}
	return f.apply(source(operand.U64(value).Asm(), func(result operand.Op) { build.VPBROADCASTQ(Table(value), result) }))
}
