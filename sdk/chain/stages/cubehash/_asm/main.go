// This program generates the vector code of CubeHash-512.
package main

import (
	"github.com/adit-miner/adit/sdk/chain/stages/cubehash/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

func main() { stage.Generate(func(isa vec.ISA) { stage.Hash(isa, isa.Lanes, hash) }) }

const (
	blockWords = spec.BlockSize / 4
	// roundsPerPass is a balance: the state passes through memory between a loop's passes.
	roundsPerPass = 4
)

func hash(f *vec.Func, values stage.Values) {
	blocks := f.Local(3 * blockWords)
	f.Store(blocks, stage.Load32(f, values)...)
	f.Store(f.At(blocks, 2*blockWords), f.Consts([]uint32{0: 0x80, blockWords - 1: 0}...)...)

	block := f.Cursor(blocks)
	s := f.Iterate(3, f.BroadcastArray(vec.Variable("initial"), 32), func(s []*vec.Word) []*vec.Word {
		copy(s, vec.Zip(s[:blockWords], f.LoadArray(block, blockWords), f.Xor))
		f.Advance(block, blockWords*f.Size())
		return stir(f, s, spec.RoundsPerBlock)
	})
	s[31] = f.Xor(s[31], f.Const(1))
	stage.Store32(f, values, stir(f, s, spec.OuterRounds)[:16])
}

func stir(f *vec.Func, s []*vec.Word, rounds int) []*vec.Word {
	return f.Iterate(rounds/roundsPerPass, s, func(s []*vec.Word) []*vec.Word {
		for range roundsPerPass {
			between, next := make([]*vec.Word, 32), make([]*vec.Word, 32)
			// The even and the odd words meet only between rounds, and either half fits AVX2's registers.
			for parity := range 2 {
				halfRound(f, between, s, parity, 7, 8, 2)
				halfRound(f, next, between, parity, 11, 4, 1)
			}
			s = next
		}
		return s
	})
}

// halfRound is the reference's, for the words of one parity. It takes them in the pairs that change
// places, and so needs no spare register in AVX-512.
func halfRound(f *vec.Func, to, from []*vec.Word, parity, turn, lowSwap, highSwap int) {
	for first := parity; first < 16; first += 2 {
		if first&lowSwap != 0 {
			continue
		}
		pair := []int{first, first ^ lowSwap}
		for _, i := range pair {
			to[16+(i^highSwap)] = f.Add(from[16+i], from[i])
		}
		for _, i := range pair {
			to[i] = f.Xor(f.Rotl(from[i^lowSwap], turn), to[16+(i^highSwap)])
		}
	}
}
