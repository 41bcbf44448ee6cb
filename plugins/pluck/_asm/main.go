// This program generates the vector code of Pluck.
//
// Each hash keeps its memory as plain bytes, since offsets need not be aligned. A round transposes
// the newest 128 bytes of every lane afresh, because any copy may have landed in them.
package main

import (
	"slices"
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/adit-miner/adit/plugins/pluck/internal/layout"
	"github.com/adit-miner/adit/sdk/cpu/_asm/primitive"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

func main() {
	vec.Generate(func(isa vec.ISA) {
		f := vec.NewFunc(isa, "rounds", "func(memories *byte)", "runs all rounds on a layout.Lane for each lane.")
		s := set{Func: f, base: vec.Param("memories"), i: GP64()}
		count := GP64()
		MOVQ(U32(layout.FirstRound), s.i)
		MOVQ(U32(layout.Rounds), count)
		f.Loop(count, s.round)
		f.End()
	})
}

// set is one vector of hashes.
type set struct {
	*vec.Func
	// base points at the lanes, and i is the round's offset.
	base, i reg.GPVirtual
}

// memory addresses a lane's memory at the offset in a register.
func (s set) memory(lane int, offset reg.GPVirtual) Mem {
	var l layout.Lane
	return Mem{Base: s.base, Index: offset, Scale: 1, Disp: lane*int(unsafe.Sizeof(l)) + int(unsafe.Offsetof(l.Memory))}
}

func (s set) round() {
	older := s.older()
	recent := s.LoadRows(16, func(lane int) Mem { return s.memory(lane, s.i).Offset(-64) })
	gathered := s.Local(8)
	s.draw(vec.Zip(recent, older, s.Xor), 8, 36, func(k, lane int, from Mem) {
		copyWord(from, s.At(gathered, k).Offset(4*lane))
	})
	digest := s.sha256(slices.Concat(recent[8:], s.LoadArray(gathered, 8)))
	// A row is a whole vector. What it has beyond the digest is written again before it is read.
	s.StoreRows(slices.Repeat(digest, s.Lanes/8), func(lane int) Mem { return s.memory(lane, s.i) })

	s.draw(vec.Zip(slices.Concat(recent[8:], digest), older, s.Xor), 16, 4, func(k, lane int, to Mem) {
		copyWord(s.memory(lane, s.i).Offset(2*k-4), to)
	})
	s.Do(func() { ADDQ(U8(32), s.i) })
}

// older returns the 64 bytes at i-128 if i > 128, and otherwise zeros.
func (s set) older() []*vec.Word {
	offset := GP64()
	s.Do(func() {
		zeros := GP64()
		MOVQ(I32(-64), zeros)
		MOVQ(s.i, offset)
		SUBQ(U32(128), offset)
		CMOVQLE(zeros, offset)
	})
	return s.LoadRows(16, func(lane int) Mem { return s.memory(lane, offset) })
}

func (s set) sha256(message []*vec.Word) []*vec.Word {
	state := primitive.SHA256Block(s.Func, primitive.SHA256IV(s.Func), vec.Map(message, s.ByteSwap))
	return vec.Map(primitive.SHA256Block(s.Func, state, primitive.Pad(s.Func, nil, 64)), s.ByteSwap)
}

// draw turns the first words of a block's Salsa20/8 into offsets below i - margin, and has use
// emit scalar code for each, in order.
func (s set) draw(block []*vec.Word, count, margin int, use func(k, lane int, address Mem)) {
	divisor, reciprocal := s.Local(1), s.Local(1)
	s.Do(func() {
		d := GP32()
		LEAL(Mem{Base: s.i, Disp: -margin}, d)
		MOVL(d, divisor)
		MOVL(U32(1<<32-1), reg.EAX)
		XORL(reg.EDX, reg.EDX)
		DIVL(d)
		MOVL(reg.EAX, reciprocal)
	})
	random := primitive.Salsa208(s.Func, block)
	d, r := s.Broadcast(divisor), s.Broadcast(reciprocal)
	for k, word := range random[:count] {
		// The quotient is exact or one too small.
		remainder := s.Binary(VPSUBD, word, s.Binary(VPMULLD, s.multiplyHigh(word, r), d))
		offsets := s.Local(1)
		s.Store(offsets, s.Min(remainder, s.Binary(VPSUBD, remainder, d)))
		// Scalar code is faster here than the gather and scatter instructions.
		s.Do(func() {
			for lane := range s.Lanes {
				offset := GP64()
				MOVL(offsets.Offset(4*lane), offset.As32())
				use(k, lane, s.memory(lane, offset))
			}
		})
	}
}

// multiplyHigh returns the upper halves of the products with a factor that all lanes share.
func (s set) multiplyHigh(w, factor *vec.Word) *vec.Word {
	even := s.Binary(VPMULUDQ, w, factor)
	odd := s.Binary(VPMULUDQ, s.Immediate(VPSRLQ, w, 32), factor)
	upperHalves := s.Binary(vec.WithImmediate(VSHUFPS, 0b11_01_11_01), even, odd)
	return s.Immediate(VPSHUFD, upperHalves, 0b11_01_10_00)
}

func copyWord(from, to Mem) {
	word := GP32()
	MOVL(from, word)
	MOVL(word, to)
}
