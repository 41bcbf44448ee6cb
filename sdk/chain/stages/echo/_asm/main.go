// This program generates the vector code of ECHO-512. A state is sixteen vectors, with a block
// for each hash.
package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/echo/internal/spec"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/aes"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

const (
	blocks = len(spec.Padded)
	// messageAt is the block of the state at which the message begins.
	messageAt = 8
)

func main() {
	stage.Generate(func(isa vec.ISA) { stage.HashWithAES(isa, hash) })
}

func hash(f *vec.Func, batch stage.Values) {
	// After its state a group keeps the message, for the end.
	groups := stage.NewGroups(f, batch, f.Blocks(), blocks+4)
	padded := make([]*vec.Word, blocks)
	for i, block := range &spec.Padded {
		padded[i] = f.Pattern(block)
	}
	groups.Each(func(values stage.Values, state operand.Mem) {
		message := f.LoadBlocks(values.At(0), 4, stage.ValueSize)
		f.Store(state, slices.Concat(padded[:messageAt], message, padded[messageAt+4:], message)...)
	})

	counters := make([][blocks]aes.Block, spec.Rounds)
	for i := range spec.Rounds * blocks {
		counters[i/blocks][i%blocks][0] = uint32(spec.Length + i)
	}
	stage.Rounds(groups, counters, func(state, counter operand.Mem) { round(f, state, counter) })

	groups.Each(func(values stage.Values, state operand.Mem) {
		s, h := f.LoadArray(state, blocks+4), make([]*vec.Word, 4)
		for i := range h {
			h[i] = f.Xor(padded[i], s[i], s[messageAt+i], s[blocks+i])
		}
		f.StoreBlocks(values.At(0), h, stage.ValueSize)
	})
}

func round(f *vec.Func, state, counters operand.Mem) {
	s := f.LoadArray(state, blocks)
	for top := 0; top < blocks; top += 4 {
		var column, pairs [4]*vec.Word
		for row := range column {
			i := (top + 5*row) % blocks
			key := f.BroadcastBlock(counters.Offset(i * vec.BlockSize))
			column[row] = f.EachBlock(s[i], func(w *vec.Word) *vec.Word {
				return f.AESRound(f.AESRound(w, key), f.Const(0))
			})
		}
		for row := range pairs {
			pairs[row] = f.Xor(column[row], column[(row+1)%4])
		}
		for row := range column {
			f.Store(f.At(state, top+row), f.Combine(byte(aes.Field), vec.Terms{
				1: {column[(row+1)%4], pairs[(row+2)%4]}, 2: {pairs[row]},
			}))
		}
	}
}
