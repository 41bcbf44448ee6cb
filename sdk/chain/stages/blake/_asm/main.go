// This program generates the vector code of BLAKE-512.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/blake/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// sets of lanes are in flight, since the four chains of steps in one leave units idle.
const sets = 2

func main() { stage.Generate(func(isa vec.ISA) { stage.Start(isa, sets*isa.Lanes64(), start) }) }

// input is an entry of the schedule: where in the block a message word is, and its mask.
type input struct{ Offset, Mask uint64 }

const inputSize = 16

func schedule(isa vec.ISA) (inputs []input) {
	for i := range spec.Rounds * 16 {
		word, mask := spec.Input(i/16, i/2%8, i%2)
		inputs = append(inputs, input{uint64(word * isa.Size()), mask})
	}
	return inputs
}

func start(f *vec.Func, values stage.Values, header, first operand.Mem) {
	initial := spec.Start()
	blocks, states := make([]operand.Mem, sets), make([][]*vec.Word, sets)
	for set := range sets {
		blocks[set], states[set] = f.Local(16), f.Consts64(initial[:]...)
		f.Store(blocks[set], block(f, header, f.Add(f.Broadcast(first), f.Const(uint32(set*f.Lanes64()))))...)
	}
	inputs := f.Cursor(vec.Table(schedule(f.ISA)))
	states = f.IterateSets(spec.Rounds, states, func(set int, v []*vec.Word) []*vec.Word {
		return round(f, v, blocks[set], inputs)
	}, func() { f.Advance(inputs, 16*inputSize) })
	for set, v := range states {
		digest := vec.Zip(vec.Zip(v[:8], v[8:], f.Xor), f.Consts64(spec.Initial[:]...), f.Xor)
		stage.Store64(f, values.From(set*f.Lanes64()), vec.Map(digest, f.ByteSwap64))
	}
}

// block returns the padded header, with the nonces from first on in the top of its last word.
func block(f *vec.Func, header operand.Mem, first *vec.Word) []*vec.Word {
	m := make([]*vec.Word, 10)
	for i := range m {
		m[i] = f.Broadcast64(header.Offset(8 * i))
	}
	nonces := f.Add(first, f.Pattern([]uint64{0, 1, 2, 3, 4, 5, 6, 7}))
	m[9] = f.Xor(f.And(m[9], f.Const64(1<<32-1)), f.Shift64(nonces, 32))
	return append(vec.Map(m, f.ByteSwap64), f.Consts64(spec.Padding[len(m):]...)...)
}

func round(f *vec.Func, v []*vec.Word, block, inputs operand.Mem) []*vec.Word {
	for _, steps := range [][]int{{0, 1, 2, 3}, {4, 5, 6, 7}} {
		for half, turns := range spec.Turns {
			for _, step := range steps {
				entry := inputs.Offset((2*step + half) * inputSize)
				word := f.Fetch(func() operand.Mem {
					offset := build.GP64()
					build.MOVQ(entry, offset)
					return block.Idx(offset, 1)
				})
				a, b, c, d := spec.Words(step)
				v[a] = f.Add64(f.Add64(v[a], f.Xor(word, f.Broadcast64(entry.Offset(8)))), v[b])
				v[d] = f.Rotr64(f.Xor(v[d], v[a]), turns[0])
				v[c] = f.Add64(v[c], v[d])
				v[b] = f.Rotr64(f.Xor(v[b], v[c]), turns[1])
			}
		}
	}
	return v
}
