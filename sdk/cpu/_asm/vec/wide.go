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
	case count%8 == 0:
		return f.permuteBytes(w, 8, func(i int) int { return i + 8 - count/8 })
	}
	return f.Xor(f.Shift64(w, count), f.Shift64(w, count-64))
}

// Rotr64 rotates 64-bit lanes right by 1 to 63 bits.
func (f *Func) Rotr64(w *Word, count int) *Word { return f.Rotl64(w, 64-count) }

// Shift64 shifts 64-bit lanes left, or right if the count is negative.
func (f *Func) Shift64(w *Word, left int) *Word {
	switch {
	case left > 0:
		return f.Immediate(build.VPSLLQ, w, left)
	case left < 0:
		return f.Immediate(build.VPSRLQ, w, -left)
	}
	return w
}

// Add64 is [Func.Add] for 64-bit lanes.
func (f *Func) Add64(words ...*Word) *Word {
	return f.reduce(words, 2, func(w ...*Word) *Word { return f.apply(commutative("add64", build.VPADDQ), w...) })
}

// Sub64 is a - b in 64-bit lanes.
func (f *Func) Sub64(a, b *Word) *Word { return f.Binary(build.VPSUBQ, a, b) }

// ByteSwap64 changes the byte order of 64-bit lanes.
func (f *Func) ByteSwap64(w *Word) *Word {
	return f.permuteBytes(w, 8, func(i int) int { return 7 - i })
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

// Consts64 makes a [Func.Const64] of each value.
func (f *Func) Consts64(values ...uint64) []*Word {
	words := make([]*Word, len(values))
	for i, value := range values {
		words[i] = f.Const64(value)
	}
	return words
}
