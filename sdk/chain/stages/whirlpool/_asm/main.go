// This program generates the vector code of Whirlpool. A state is eight vectors, one for each
// column, with 64 bits for each hash.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/whirlpool/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

const (
	columns = 8
	// stride is the size of the two values that share a block.
	stride = 2 * stage.ValueSize
)

func main() {
	stage.Generate(func(isa vec.ISA) {
		if isa == vec.AVX512 {
			stage.Hash(isa, stage.BatchSize, hash, "AVX512VBMI", "GFNI")
		} else {
			stage.Hash(isa, stage.BatchSize, hash, "GFNI")
			stage.Hash(isa, stage.BatchSize, hash)
		}
	})
}

func hash(f *vec.Func, batch stage.Values) {
	// A group has the cipher's state, its key, and what is added to the state at the end.
	const keyAt, addendAt = columns, 2 * columns
	groups := stage.NewGroups(f, batch, f.Lanes64(), 3*columns)
	firstKeys, constants := make([][columns]uint64, spec.Rounds), make([][columns]uint64, spec.Rounds)
	for i := range spec.Rounds {
		firstKeys[i], constants[i] = spec.Columns(spec.FirstKeys[i+1]), spec.Columns(spec.RoundConstant(i))
	}
	fromTable := func(key operand.Mem) func(int) *vec.Word {
		return func(column int) *vec.Word { return f.Broadcast64(key.Offset(8 * column)) }
	}

	groups.Each(func(values stage.Values, state operand.Mem) {
		message := f.Riffle(f.LoadBlocks(values.At(0), columns, stride), 4)
		f.Store(state, message...)
		f.Store(f.At(state, addendAt), message...)
	})
	stage.Rounds(groups, firstKeys, func(state, key operand.Mem) { round(f, state, fromTable(key)) })
	groups.EachState(func(state operand.Mem) {
		for column, padding := range spec.Columns(spec.Padding) {
			h := f.Xor(f.Load(f.At(state, column)), f.Load(f.At(state, addendAt+column)))
			block := f.Xor(h, f.Const64(padding))
			f.Store(f.At(state, keyAt+column), h)
			f.Store(f.At(state, column), block)
			f.Store(f.At(state, addendAt+column), block)
		}
	})
	stage.Rounds(groups, constants, func(state, constant operand.Mem) {
		round(f, f.At(state, keyAt), fromTable(constant))
		round(f, state, func(column int) *vec.Word { return f.Load(f.At(state, keyAt+column)) })
	})
	groups.Each(func(values stage.Values, state operand.Mem) {
		h := vec.Zip(f.LoadArray(state, columns), f.LoadArray(f.At(state, addendAt), columns), f.Xor)
		f.StoreBlocks(values.At(0), f.Riffle(h, 3), stride)
	})
}

func round(f *vec.Func, state operand.Mem, key func(column int) *vec.Word) {
	a := f.LoadArray(state, columns)
	for column := range a {
		a[column] = substitute(f, f.Rotl64(a[column], 8*column))
	}
	// Of the factors 1, 1, 4, 1, 8, 5, 2, 9, every second is odd, and so is the first.
	alternate := [2]*vec.Word{f.Xor(a[1], a[3], a[5], a[7]), f.Xor(a[0], a[2], a[4], a[6])}
	var pairs [columns]*vec.Word
	for column := range pairs {
		pairs[column] = f.Xor(a[column], a[(column+5)%columns])
	}
	for column := range columns {
		f.Store(f.At(state, column), f.Combine(byte(spec.Field), vec.Terms{
			1: {a[column], alternate[column%2], key(column)},
			2: {a[(column+2)%columns]},
			4: {pairs[(column+6)%columns]},
			8: {pairs[(column+4)%columns]},
		}))
	}
}

func substitute(f *vec.Func, w *vec.Word) *vec.Word {
	if f.ISA == vec.AVX512 {
		return f.LookUpByte(&spec.SBox, w)
	}
	var raisedE [16]byte
	for x, y := range spec.E {
		raisedE[x] = y << 4
	}
	high := f.LookUpNibble(spec.E, f.And(f.Immediate(VPSRLW, w, 4), f.Byte(15)))
	low := f.LookUpNibble(spec.InverseE, f.And(w, f.Byte(15)))
	r := f.LookUpNibble(spec.R, f.Xor(high, low))
	return f.Xor(f.LookUpNibble(raisedE, f.Xor(high, r)), f.LookUpNibble(spec.InverseE, f.Xor(low, r)))
}
