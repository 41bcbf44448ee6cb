// This program generates the vector code of Skein-512.
package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/skein/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// sets of lanes are in flight, since the four chains of steps in one leave units idle.
const sets = 2

const (
	// keyWords is the length of a key that is repeated until each subkey is a run of it.
	keyWords  = spec.Subkeys + 7
	tweakSize = 3 * 8
)

func main() { stage.Generate(func(isa vec.ISA) { stage.Hash(isa, sets*isa.Lanes64(), hash) }) }

func tweakTable() (table [][3]uint64) {
	for _, tweak := range []spec.Tweak{spec.Message, spec.Output} {
		for subkey := range spec.Subkeys {
			table = append(table, tweak.Words(subkey))
		}
	}
	return table
}

func hash(f *vec.Func, values stage.Values) {
	keys, blocks, tweaks := f.Local(sets*keyWords), f.Local(sets*8), f.Cursor(vec.Table(tweakTable()))
	for set := range sets {
		f.Store(f.At(keys, set*keyWords), f.Consts64(spec.Initial[:]...)...)
		f.Store(f.At(blocks, set*8), stage.Load64(f, values.From(set*f.Lanes64()))...)
	}
	// The message's result is the key of the output block, which is zero.
	f.Repeat(2, func() {
		for set, x := range threefish(f, keys, blocks, tweaks) {
			f.Store(f.At(keys, set*keyWords), vec.Zip(x, f.LoadArray(f.At(blocks, set*8), 8), f.Xor)...)
		}
		f.Store(blocks, f.Consts(make([]uint32, sets*8)...)...)
	})
	for set := range sets {
		stage.Store64(f, values.From(set*f.Lanes64()), f.LoadArray(f.At(keys, set*keyWords), 8))
	}
}

// threefish encrypts each set's block, and moves the cursor past the tweak's words.
func threefish(f *vec.Func, keys, blocks, tweaks operand.Mem) [][]*vec.Word {
	states := make([][]*vec.Word, sets)
	for set := range sets {
		key := f.LoadArray(f.At(keys, set*keyWords), 8)
		key = append(key, f.Xor(f.Const64(spec.Parity), f.Xor(key...)))
		f.Store(f.At(keys, set*keyWords+8), slices.Repeat(key, 3)[8:keyWords]...)
		states[set] = f.LoadArray(f.At(blocks, set*8), 8)
	}
	subkeys := f.Cursor(keys)
	addSubkey := func(x []*vec.Word, set, n int) []*vec.Word {
		subkey := f.LoadArray(f.At(subkeys, set*keyWords+n), 8)
		for i := range 3 {
			subkey[5+i] = f.Add64(subkey[5+i], f.Broadcast64(tweaks.Offset(n*tweakSize+8*i)))
		}
		return vec.Zip(x, subkey, f.Add64)
	}
	states = f.IterateSets(spec.Rounds/len(spec.Turns), states, func(set int, x []*vec.Word) []*vec.Word {
		for round, turns := range spec.Turns {
			if round%4 == 0 {
				x = addSubkey(x, set, round/4)
			}
			for i, turn := range turns {
				x[2*i] = f.Add64(x[2*i], x[2*i+1])
				x[2*i+1] = f.Xor(f.Rotl64(x[2*i+1], turn), x[2*i])
			}
			spec.Permute(x)
		}
		return x
	}, func() {
		f.Advance(subkeys, 2*f.Size())
		f.Advance(tweaks, 2*tweakSize)
	})
	for set := range states {
		states[set] = addSubkey(states[set], set, 0)
	}
	f.Advance(tweaks, tweakSize)
	return states
}
