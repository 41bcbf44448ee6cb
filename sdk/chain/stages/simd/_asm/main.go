// This program generates the vector code of SIMD-512.
package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/simd/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

func main() { stage.Generate(func(isa vec.ISA) { stage.Hash(isa, isa.Lanes, hash) }) }

const (
	rowWords   = 8
	stateWords = 4 * rowWords
)

// hash runs both blocks through one copy of the 36 steps, which are most of the code.
func hash(f *vec.Func, values stage.Values) {
	state, old, expanded := f.Local(stateWords), f.Local(stateWords), f.Local(len(spec.RowOrder)*rowWords)
	message := stage.Load32(f, values)
	for i := range stateWords {
		w := f.Broadcast(vec.Variable("initial").Offset(4 * i))
		f.Store(f.At(old, i), w)
		if i < len(message) {
			w = f.Xor(w, message[i])
		}
		f.Store(f.At(state, i), w)
	}
	expand(f, message, expanded)

	blocks := GP64()
	f.Do(func() { MOVQ(U32(2), blocks) })
	f.Loop(blocks, func() {
		s := compress(f, f.LoadArray(state, stateWords), old, expanded)
		f.Store(old, s...)
		f.Store(state, s...)
		f.Branch(func() {
			CMPQ(blocks, U8(1))
			JEQ(LabelRef("finished"))
		})
		f.Store(state, f.Xor(f.Load(state), f.Const(8*stage.ValueSize)))
		expandLength(f, expanded)
		f.Branch(func() { Label("finished") })
	})
	stage.Store32(f, values, f.LoadArray(old, 2*rowWords))
}

// expandLength copies the reference's expansion of the last block, whose rows are in order of step.
func expandLength(f *vec.Func, expanded Mem) {
	var offsets []uint64
	for _, row := range spec.RowOrder {
		offsets = append(offsets, uint64(row*rowWords*f.Size()))
	}
	row, offset, place := f.Cursor(vec.Variable("lengthRows")), f.Cursor(vec.Table(offsets)), GP64()
	f.Repeat(len(offsets), func() {
		f.Do(func() { MOVQ(offset, place) })
		f.StoreBroadcasts(expanded.Idx(place, 1), row, rowWords)
		f.Advance(row, 4*rowWords)
		f.Advance(offset, 8)
	})
}

func compress(f *vec.Func, s []*vec.Word, old, expanded Mem) []*vec.Word {
	for n, row := range spec.RowOrder {
		s = step(f, s, spec.StepAt(n), f.At(expanded, row*rowWords))
	}
	for i := range stateWords / rowWords {
		s = step(f, s, spec.StepAt(len(spec.RowOrder)+i), f.At(old, i*rowWords))
	}
	return s
}

// step finishes each pair of partners before the next, which needs the fewest registers.
func step(f *vec.Func, s []*vec.Word, shape spec.Step, input Mem) []*vec.Word {
	mix := vec.Choose
	if shape.Majority {
		mix = vec.Majority
	}
	next, turned := make([]*vec.Word, rowWords), make([]*vec.Word, rowWords)
	for first := range rowWords {
		if next[first] != nil {
			continue
		}
		pair := []int{first, first ^ shape.Partner}
		for _, j := range pair {
			a, b, c, d := s[j], s[rowWords+j], s[2*rowWords+j], s[3*rowWords+j]
			turned[j] = f.Rotl(a, shape.FirstTurn)
			next[j] = f.Rotl(f.Add(d, f.Load(f.At(input, j)), f.Logic(mix, a, b, c)), shape.SecondTurn)
		}
		for _, j := range pair {
			next[j] = f.Add(next[j], turned[j^shape.Partner])
		}
	}
	return slices.Concat(next, turned, s[rowWords:3*rowWords])
}
