// This program generates the vector code of Grøstl-512. A state is eight vectors, one for each
// row, with a block for each hash.
package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/groestl/internal/spec"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/aes"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

const (
	rows = 8
	// mixGain is the sum of the factors of MixBytes, by which it multiplies a constant in every byte.
	// Its product with 0x55 is 0xff in the field, as in integers.
	mixGain = 3
)

func main() {
	stage.Generate(func(isa vec.ISA) { stage.HashWithAES(isa, hash) })
}

func hash(f *vec.Func, batch stage.Values) {
	// A group has the state of P, and then that of Q.
	groups := stage.NewGroups(f, batch, f.Blocks(), 2*rows)
	// The initial value ends in the digest's size and the padding in the count of blocks.
	initial := f.Consts(make([]uint32, rows)...)
	initial[6] = f.Pattern([16]byte{15: 512 >> 8})
	padding := []*vec.Word{f.Pattern([16]byte{0x80}), f.Const(0), f.Const(0), f.Pattern([16]byte{15: 1})}
	flip := func(w *vec.Word) *vec.Word { return f.Xor(w, f.Byte(byte(spec.Q.Flip))) }

	groups.Each(func(values stage.Values, state operand.Mem) {
		m := f.Riffle(append(f.LoadBlocks(values.At(0), 4, stage.ValueSize), padding...), 4)
		f.Store(state, vec.Zip(m, initial, f.Xor)...)
		f.Store(f.At(state, rows), vec.Map(m, flip)...)
	})
	permute(f, groups, &spec.P, 0)
	permute(f, groups, &spec.Q, rows)
	groups.EachState(func(state operand.Mem) {
		for row := range rows {
			p, q := f.At(state, row), f.At(state, rows+row)
			h := f.Xor(f.Load(p), f.Load(q), flip(initial[row]))
			f.Store(p, h)
			f.Store(q, h)
		}
	})
	permute(f, groups, &spec.P, 0)
	groups.Each(func(values stage.Values, state operand.Mem) {
		h := vec.Zip(f.LoadArray(state, rows), f.LoadArray(f.At(state, rows), rows), f.Xor)
		f.StoreBlocks(values.At(0), f.Riffle(h, 3)[4:], stage.ValueSize)
	})
}

// permute works on the vectors of each group from first on. It takes and leaves them flipped:
// the S-box adds, at no cost, what MixBytes turns into the next round's flip.
func permute(f *vec.Func, groups stage.Groups, p *spec.Permutation, first int) {
	counters := make([][16]byte, spec.Rounds)
	for round := range counters {
		for column := range counters[round] {
			counters[round][column] = byte(column<<4 ^ round)
		}
	}
	stage.Rounds(groups, counters, func(state, counter operand.Mem) {
		state = f.At(state, first)
		a := f.LoadArray(state, rows)
		a[p.CounterRow] = f.Xor(a[p.CounterRow], f.BroadcastBlock(counter))
		for row, shift := range p.Shifts {
			a[row] = f.SubBytes(a[row], int(shift), byte(p.Flip)/mixGain)
		}
		mixBytes(f, a, state)
	})
}

// mixBytes stores the product with the circulant matrix 2, 2, 3, 4, 5, 3, 5, 7, whose rows share
// most of their sums.
func mixBytes(f *vec.Func, a []*vec.Word, state operand.Mem) {
	var pairs, y [rows]*vec.Word
	for i := range pairs {
		pairs[i] = f.Xor(a[i], a[(i+1)%rows])
	}
	for i := range y {
		y[i] = f.Xor(pairs[i], pairs[(i+2)%rows], a[(i+6)%rows])
	}
	for i := range rows {
		f.Store(f.At(state, i), f.Combine(byte(aes.Field), vec.Terms{
			1: {y[(i+4)%rows]}, 2: {y[(i+7)%rows]}, 4: {pairs[(i+3)%rows], pairs[(i+6)%rows]},
		}))
	}
}
