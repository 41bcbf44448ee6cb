// This program generates the vector code of Keccak-512.
package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/cpu/_asm/primitive"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

func main() { stage.Generate(func(isa vec.ISA) { stage.Hash(isa, isa.Lanes64(), hash) }) }

func hash(f *vec.Func, values stage.Values) {
	state := f.Local(25)
	f.Store(state, stage.Load64(f, values)...)
	// Both bits of the padding fall in the last word of the rate.
	f.Store(f.At(state, 8), f.Const64(1<<63|1))
	f.Store(f.At(state, 9), f.Consts(make([]uint32, 16)...)...)
	primitive.KeccakF1600(f, func(word int) operand.Mem { return f.At(state, word) })
	stage.Store64(f, values, f.LoadArray(state, 8))
}
