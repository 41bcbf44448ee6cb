// This program generates the vector code of Blue Midnight Wish 512.
package main

import (
	"github.com/adit-miner/adit/sdk/chain/stages/bmw/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

func main() { stage.Generate(func(isa vec.ISA) { stage.Hash(isa, isa.Lanes64(), hash) }) }

func hash(f *vec.Func, values stage.Values) {
	state := f.Cursor(vec.Table(spec.States))
	block := append(stage.Load64(f, values), f.Consts64(spec.Padding[8:]...)...)
	block = f.Iterate(len(spec.States), block, func(m []*vec.Word) []*vec.Word {
		q := expand(f, func(i int) *vec.Word { return f.Broadcast64(state.Offset(8 * (i % 16))) }, m)
		f.Advance(state, 8*16)
		return fold(f, q, m)
	})
	stage.Store64(f, values, block[8:])
}

// spread is the functions s0 to s5.
func spread(f *vec.Func, n int, x *vec.Word) *vec.Word {
	if n >= 4 {
		return f.Xor(x, f.Shift64(x, 3-n))
	}
	s := spec.Spreads[n]
	return f.Xor(f.Shift64(x, -s.Right), f.Shift64(x, s.Left), f.Rotl64(x, s.Near), f.Rotl64(x, s.Far))
}

func expand(f *vec.Func, h func(int) *vec.Word, m []*vec.Word) (q []*vec.Word) {
	x := make([]*vec.Word, 16)
	for i := range x {
		x[i] = f.Xor(m[i], h(i))
	}
	for j, terms := range spec.Diffusion {
		w := f.Const(0)
		for _, i := range terms.Plus {
			w = f.Add64(w, x[i])
		}
		for _, i := range terms.Minus {
			w = f.Sub64(w, x[i])
		}
		q = append(q, f.Add64(spread(f, j%5, w), h(j+1)))
	}

	turned := make([]*vec.Word, 16)
	for j := range turned {
		turned[j] = f.Rotl64(m[j], j+1)
	}
	for j := range 16 {
		sum := f.Add64(turned[j], turned[(j+3)%16], f.Const64(spec.Constant(j)))
		sum = f.Xor(f.Sub64(sum, turned[(j+10)%16]), h(j+7))
		for i, earlier := range q[j:] {
			switch {
			case j < 2:
				earlier = spread(f, (i+1)%4, earlier)
			case i < len(spec.Turns):
				earlier = f.Rotl64(earlier, spec.Turns[i])
			default:
				earlier = spread(f, i-10, earlier)
			}
			sum = f.Add64(sum, earlier)
		}
		q = append(q, sum)
	}
	return q
}

func fold(f *vec.Func, q, m []*vec.Word) []*vec.Word {
	low := f.Xor(q[16:24]...)
	high := f.Xor(low, f.Xor(q[24:]...))
	h := make([]*vec.Word, 16)
	for i := range 8 {
		shifted := f.Xor(f.Shift64(high, spec.HighShifts[i]), f.Shift64(q[16+i], spec.WordShifts[i]), m[i])
		h[i] = f.Add64(shifted, f.Xor(low, q[24+i], q[i]))
	}
	for i := range 8 {
		shifted := f.Xor(f.Shift64(low, spec.LowShifts[i]), q[16+(i+7)%8], q[8+i])
		h[8+i] = f.Add64(shifted, f.Rotl64(h[(i+4)%8], 9+i), f.Xor(high, q[24+i], m[8+i]))
	}
	return h
}
