package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These treat a vector as blocks of sixteen bytes, within which shuffles and AES work.

// BlockSize is the number of bytes in a block.
const BlockSize = 16

// Blocks returns the number of blocks that the function computes in each vector.
func (f *Func) Blocks() int { return int(f.spec.Size()) / BlockSize }

// TwoBlocks makes the whole function compute only the first 256 bits of each vector.
func (f *Func) TwoBlocks() { f.spec = reg.S256 }

// BroadcastBlock has in every block the one at an address, read at this step.
func (f *Func) BroadcastBlock(address operand.Mem) *Word {
	return f.record(source("", func(result operand.Op) {
		if f.ISA == AVX512 {
			build.VBROADCASTI32X4(address, result)
		} else {
			build.VBROADCASTI128(address, result)
		}
	}))
}

// LoadBlocks reads consecutive blocks, one into each of count words. A word's later blocks come
// from a stride further on each time.
func (f *Func) LoadBlocks(address operand.Mem, count, stride int) []*Word {
	words := make([]*Word, count)
	for i := range words {
		first := address.Offset(i * BlockSize)
		words[i] = f.record(source("", func(result operand.Op) {
			f.move(first, firstBlock(result))
			for block := 1; block < f.Blocks(); block++ {
				if f.ISA == AVX512 {
					build.VINSERTI32X4(operand.U8(block), first.Offset(block*stride), result, result)
				} else {
					build.VINSERTI128(operand.U8(block), first.Offset(block*stride), result, result)
				}
			}
		}))
	}
	return words
}

// StoreBlocks is the inverse of [Func.LoadBlocks].
func (f *Func) StoreBlocks(address operand.Mem, words []*Word, stride int) {
	for i, w := range words {
		first := address.Offset(i * BlockSize)
		f.Use(w, func(register operand.Op) {
			f.move(firstBlock(register), first)
			for block := 1; block < f.Blocks(); block++ {
				if f.ISA == AVX512 {
					build.VEXTRACTI32X4(operand.U8(block), register, first.Offset(block*stride))
				} else {
					build.VEXTRACTI128(operand.U8(block), register, first.Offset(block*stride))
				}
			}
		})
	}
}

// Riffle shuffles the bytes of the words' first blocks as one deck of cards, and likewise those of
// their other blocks. Each time, the bits of a byte's place in the deck rotate left by one, so
// this transposes any matrix whose sides are powers of two.
func (f *Func) Riffle(words []*Word, times int) []*Word {
	for range times {
		upper, lower := words[:len(words)/2], words[len(words)/2:]
		words = nil
		for i := range upper {
			words = append(words, f.Binary(build.VPUNPCKLBW, upper[i], lower[i]), f.Binary(build.VPUNPCKHBW, upper[i], lower[i]))
		}
	}
	return words
}

// Byte has the value in every byte.
func (f *Func) Byte(value byte) *Word { return f.Const(uint32(value) * 0x01010101) }

// LookUpNibble replaces each byte, which must be under 16, with its entry in the table.
func (f *Func) LookUpNibble(table [16]byte, w *Word) *Word {
	return f.Binary(build.VPSHUFB, f.Pattern(table), w)
}

// LookUpByte replaces each byte with its entry in the table. It needs AVX-512 with VBMI.
func (f *Func) LookUpByte(table *[256]byte, w *Word) *Word {
	args := []*Word{f.Pattern(table[:64]), f.Pattern(table[64:128]), f.Pattern(table[128:192]), f.Pattern(table[192:]), w}
	entries := f.record(instruction{firstInMemory: len(args), emit: func(result operand.Op, args []operand.Op) {
		if result != args[4] {
			f.move(args[4], result)
		}
		// An instruction sees half of the table, and leaves the bytes outside its mask as they were.
		mask := build.K()
		build.VPMOVB2M(result, mask)
		build.VPERMI2B(args[3], args[2], mask, result)
		build.KNOTQ(mask, mask)
		build.VPERMI2B(args[1], args[0], mask, result)
	}}, args...)
	// The result must not take the register of a quarter that is read for the last time.
	for _, quarter := range args[:4] {
		f.Use(quarter, func(operand.Op) {})
	}
	return entries
}

// firstBlock narrows a register, and leaves an address as it is.
func firstBlock(op operand.Op) operand.Op {
	if register, isRegister := op.(reg.Physical); isRegister {
		return reg.Vector.Lookup(register.PhysicalIndex(), reg.S128)
	}
	return op
}
