// This program generates the vector code of Luffa-512.
package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/luffa/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

func main() { stage.Generate(func(isa vec.ISA) { stage.Hash(isa, isa.Lanes, hash) }) }

const (
	laneWords = 8
	// rounds are those of two blocks, the padding, and the two blank ones that yield the digest.
	rounds = 5
)

type lane = []*vec.Word

func hash(f *vec.Func, values stage.Values) {
	state, blocks := f.Local(spec.Lanes*laneWords), f.Local(rounds*laneWords)
	f.Store(blocks, vec.Map(stage.Load32(f, values), f.ByteSwap)...)
	f.Store(f.At(blocks, 2*laneWords), f.Consts([]uint32{0: 1 << 31, 3*laneWords - 1: 0}...)...)
	f.StoreBroadcasts(state, vec.Variable("initial"), spec.Lanes*laneWords)

	block := f.Cursor(blocks)
	f.Repeat(rounds, func() {
		inject(f, state, f.LoadArray(block, laneWords))
		permute(f, state)
		// Each round's output takes the place of its block.
		f.Store(block, sum(f, loadLanes(f, state)...)...)
		f.Advance(block, laneWords*f.Size())
	})
	stage.Store32(f, values, vec.Map(f.LoadArray(f.At(blocks, (rounds-2)*laneWords), 2*laneWords), f.ByteSwap))
}

func loadLanes(f *vec.Func, state operand.Mem) []lane {
	return slices.Collect(slices.Chunk(f.LoadArray(state, spec.Lanes*laneWords), laneWords))
}

func sum(f *vec.Func, lanes ...lane) lane {
	total := make(lane, laneWords)
	for i := range total {
		var terms []*vec.Word
		for _, a := range lanes {
			terms = append(terms, a[i])
		}
		total[i] = f.Xor(terms...)
	}
	return total
}

// doubledPlus multiplies a by x, modulo x^8 + x^4 + x^3 + x + 1, and adds the others.
func doubledPlus(f *vec.Func, a lane, others ...lane) lane {
	top, zero := a[7], f.Const(0)
	return sum(f, append(others, append(lane{zero}, a[:7]...), lane{top, top, zero, top, top, zero, zero, zero})...)
}

func inject(f *vec.Func, state operand.Mem, m lane) {
	s := loadLanes(f, state)
	common := doubledPlus(f, sum(f, s...))
	// Every lane gains twice the common term and the term itself.
	common = doubledPlus(f, common, common)
	mixed := make([]lane, spec.Lanes)
	for j := range s {
		mixed[j] = doubledPlus(f, s[j], s[(j+1)%spec.Lanes], common)
	}
	for j := range s {
		a := doubledPlus(f, mixed[j], mixed[(j+spec.Lanes-1)%spec.Lanes], m)
		for i := 4; i < laneWords && j > 0; i++ {
			a[i] = f.Rotl(a[i], j)
		}
		f.Store(f.At(state, j*laneWords), a...)
		m = doubledPlus(f, m)
	}
}

// permute takes a step in every lane before the next, since one lane alone leaves the processor waiting.
func permute(f *vec.Func, state operand.Mem) {
	constants := f.Cursor(vec.Variable("constants"))
	f.Repeat(spec.Steps, func() {
		s := loadLanes(f, state)
		for first := 0; first < spec.Lanes; first += 2 {
			f.Interleave(min(2, spec.Lanes-first), func(i int) {
				j := first + i
				step(f, s[j], constants.Offset(8*j))
				f.Store(f.At(state, j*laneWords), s[j]...)
			})
		}
		f.Advance(constants, 8*spec.Lanes)
	})
}

func step(f *vec.Func, a lane, constants operand.Mem) {
	a[0], a[1], a[2], a[3] = substitute(f, a[0], a[1], a[2], a[3])
	a[5], a[6], a[7], a[4] = substitute(f, a[5], a[6], a[7], a[4])
	added := f.BroadcastArray(constants, 2)
	for i := range 4 {
		if i > 0 {
			added = f.Consts(0, 0)
		}
		u, v := a[i], f.Xor(a[i+4], a[i])
		u = f.Xor(f.Rotl(u, 2), v)
		v = f.Xor(f.Rotl(v, 14), u)
		a[i], a[i+4] = f.Xor(f.Rotl(u, 10), v, added[0]), f.Xor(f.Rotl(v, 1), added[1])
	}
}

// substitute is the kernel's network of seven gates.
func substitute(f *vec.Func, a, b, c, d *vec.Word) (_, _, _, _ *vec.Word) {
	p := f.Logic(vec.XorOr, c, d, a)
	q := f.Logic(func(a, b, c uint32) uint32 { return a ^ (a|b)&(b^c) }, b, a, p)
	third := f.Logic(vec.XorOrNot, q, c, d)
	highest := f.Xor(a, p, third)
	lowest := f.Logic(func(a, b, c uint32) uint32 { return a&c ^ (b | c) }, a, p, third)
	return lowest, f.Logic(vec.XorOrNot, f.Logic(vec.XorAndNot, d, q, highest), b, lowest), third, highest
}
