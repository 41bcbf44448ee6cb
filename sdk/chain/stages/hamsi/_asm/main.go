// This program generates the vector code of Hamsi-512.
package main

import (
	"math/bits"
	"slices"

	. "github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/hamsi/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

func main() {
	stage.Generate(func(isa vec.ISA) {
		if isa == vec.AVX512 {
			stage.Hash(isa, isa.Lanes, expander(expandByMatrices).hash, "GFNI", "AVX512VBMI")
		}
		stage.Hash(isa, isa.Lanes, expander(expandByTable).hash)
	})
}

const (
	halfWords = 16
	blockSize = 8
	// messageBlocks are followed by one of padding and one of the length.
	messageBlocks = stage.ValueSize / blockSize
)

func (expand expander) hash(f *vec.Func, values stage.Values) {
	h, expanded := f.Local(halfWords), f.Local((messageBlocks+2)*halfWords)
	expand(f, values, expanded)
	// The padding and the length have one bit each.
	for i, block := range []uint64{0x80, bits.ReverseBytes64(512)} {
		bit := bits.TrailingZeros64(block)
		f.StoreBroadcasts(f.At(expanded, (messageBlocks+i)*halfWords), vec.Table(spec.Codewords[bit/4][1<<(bit%4)]), halfWords)
	}
	f.StoreBroadcasts(h, vec.Variable("initial"), halfWords)
	block := f.Cursor(expanded)
	f.Repeat(messageBlocks+1, func() {
		compress(f, h, block, vec.Variable("constants"), spec.Rounds)
		f.Advance(block, halfWords*f.Size())
	})
	compress(f, h, block, vec.Variable("finalConstants"), spec.FinalRounds)
	stage.Store32(f, values, vec.Map(f.LoadArray(h, halfWords), f.ByteSwap))
}

func compress(f *vec.Func, h, block, constants Mem, rounds int) {
	state, counter := f.Local(2*halfWords), f.Local(1)
	for i := range halfWords {
		ofBlock, ofChaining := spec.Places(i)
		f.Store(f.At(state, ofBlock), f.Load(f.At(block, i)))
		f.Store(f.At(state, ofChaining), f.Load(f.At(h, i)))
	}
	f.Store(counter, f.Const(0))
	f.Repeat(rounds, func() {
		number := f.Load(counter)
		s := f.LoadArray(state, 2*halfWords)
		s[1] = f.Xor(s[1], number)
		f.Store(counter, f.Add(number, f.Const(1)))
		round(f, s, constants, state)
	})
	s := f.LoadArray(state, 2*halfWords)
	f.Store(h, vec.Zip(f.LoadArray(h, halfWords), slices.Concat(s[:8], s[16:24]), f.Xor)...)
}

// round stores each word as soon as it is final, to free its register.
func round(f *vec.Func, s []*vec.Word, constants, state Mem) {
	for column := range 8 {
		substitute(f, s[column:], constants.Offset(4*column))
	}
	var groups [][4]int
	for i := range 8 {
		groups = append(groups, [4]int{i, 8 + (i+1)%8, 16 + (i+2)%8, 24 + (i+3)%8})
	}
	groups = append(groups, spec.DiffusedAgain[:]...)
	for n, group := range groups {
		diffuse(f, s, group[0], group[1], group[2], group[3])
		for _, i := range group {
			if !slices.ContainsFunc(groups[n+1:], func(later [4]int) bool { return slices.Contains(later[:], i) }) {
				f.Store(f.At(state, i), s[i])
			}
		}
	}
}

// substitute is the kernel's: it adds the constants to a column while changing the basis, to one
// in which the S-box takes six gates.
func substitute(f *vec.Func, x []*vec.Word, constants Mem) {
	constant := func(i int) *vec.Word { return f.Broadcast(constants.Offset(4 * i)) }
	a := f.Xor(x[0], constant(0))
	b, c := f.Xor(a, x[16], constant(16)), f.Xor(a, x[24], constant(24))
	d := f.Xor(b, x[8], constant(8))
	p, q := f.Logic(vec.XorAnd, c, a, b), f.Logic(vec.XorOr, b, a, c)
	x[0] = f.Xor(a, d, p)
	x[24] = f.Logic(func(a, b, c uint32) uint32 { return ^(a&c | b&^c) }, b, d, p)
	x[8] = f.Logic(func(a, b, c uint32) uint32 { return vec.Majority(a, ^b, c) }, d, p, q)
	x[16] = f.Logic(vec.XorAndNot, p, d, q)
}

func diffuse(f *vec.Func, s []*vec.Word, i, j, k, l int) {
	a, c := f.Rotl(s[i], 13), f.Rotl(s[k], 3)
	b, d := f.Rotl(f.Xor(s[j], a, c), 1), f.Rotl(f.Xor(s[l], c, f.Shl(a, 3)), 7)
	s[i], s[j], s[k], s[l] = f.Rotl(f.Xor(a, b, d), 5), b, f.Rotl(f.Xor(c, d, f.Shl(b, 7)), 22), d
}
