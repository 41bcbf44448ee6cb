// This program generates the vector code of JH-512.
package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/jh/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

func main() {
	stage.Generate(func(isa vec.ISA) {
		stage.Hash(isa, isa.Lanes, exchanger(exchangeByMatrix).hash, "GFNI")
		stage.Hash(isa, isa.Lanes, exchanger(exchangeByShifts).hash)
	})
}

// exchanger swaps neighbouring runs of 2^level bits, if they are shorter than the word.
type exchanger func(f *vec.Func, w *vec.Word, level int) *vec.Word

// The state is eight planes of four words. A column is the same word of each plane, and holds 32
// even elements and 32 odd ones.
const (
	planes  = 8
	columns = 4
)

type column = [planes]*vec.Word

func (exchange exchanger) hash(f *vec.Func, values stage.Values) {
	state, block := f.Local(planes*columns), f.Local(16)
	f.Store(block, stage.Load32(f, values)...)
	f.StoreBroadcasts(state, vec.Variable("initial"), planes*columns)
	addBlock := func(half Mem) { f.Store(half, vec.Zip(f.LoadArray(half, 16), f.LoadArray(block, 16), f.Xor)...) }
	f.Repeat(2, func() {
		addBlock(state)
		exchange.permute(f, state)
		addBlock(f.At(state, 16))
		// The second block is the padding, which ends in the length, big-endian.
		f.Store(block, f.Consts([]uint32{0: 0x80, 15: bits.ReverseBytes32(512)}...)...)
	})
	stage.Store32(f, values, f.LoadArray(f.At(state, 16), 16))
}

// permute takes the columns through seven rounds in pairs, which fit the registers. Only the
// exchanges that end the last two of those rounds move anything between columns.
func (exchange exchanger) permute(f *vec.Func, state Mem) {
	const constantSize = 2 * 4 * columns
	constants := f.Cursor(vec.Variable("constants"))
	f.Repeat(spec.Rounds/spec.Levels, func() {
		var s [columns]column
		for i, w := range f.LoadArray(state, planes*columns) {
			s[i%columns][i/columns] = w
		}
		for first := 0; first < columns; first += 2 {
			for level := range spec.Levels {
				for i := first; i < first+2; i++ {
					exchange.round(f, &s[i], level, constants.Offset(level*constantSize+4*i))
				}
				for odd := 1; odd < planes && level == 5; odd += 2 {
					s[first][odd], s[first+1][odd] = s[first+1][odd], s[first][odd]
				}
			}
			for i := first; i < first+2; i++ {
				for plane, w := range s[i] {
					f.Store(f.At(state, plane*columns+(i^plane%2*2)), w)
				}
			}
		}
		f.Advance(constants, spec.Levels*constantSize)
	})
}

func (exchange exchanger) round(f *vec.Func, c *column, level int, constant Mem) {
	a0, a1, a2, a3 := substitute(f, c[0], c[2], c[4], c[6], f.Broadcast(constant))
	b0, b1, b2, b3 := substitute(f, c[1], c[3], c[5], c[7], f.Broadcast(constant.Offset(4*columns)))
	b0, b1, b2, b3 = f.Xor(b0, a1), f.Xor(b1, a2), f.Xor(b2, a3, a0), f.Xor(b3, a0)
	c[0], c[2], c[4], c[6] = f.Xor(a0, b1), f.Xor(a1, b2), f.Xor(a2, b3, b0), f.Xor(a3, b0)
	for i, b := range []*vec.Word{b0, b1, b2, b3} {
		c[2*i+1] = exchange(f, b, level)
	}
}

// substitute is the reference's, ordered so that most gates can overwrite an input.
func substitute(f *vec.Func, x0, x1, x2, x3, choice *vec.Word) (_, _, _, _ *vec.Word) {
	x0 = f.Logic(vec.XorAndNot, x0, choice, x2)
	carry := f.Logic(vec.XorAnd, choice, x0, x1)
	x0 = f.Logic(vec.XorAndNot, x0, x2, x3)
	x3 = f.Logic(vec.XorOrNot, x3, x1, x2)
	x1 = f.Logic(vec.XorAnd, x1, x0, x2)
	x2 = f.Logic(vec.XorAndNot, x2, x0, x3)
	x0 = f.Logic(vec.XorOr, x0, x1, x3)
	x3 = f.Logic(vec.XorAnd, x3, x1, x2)
	return x0, f.Logic(vec.XorAnd, x1, carry, x0), f.Xor(x2, carry), x3
}

func exchangeByMatrix(f *vec.Func, w *vec.Word, level int) *vec.Word {
	run := 1 << level
	if run >= 8 {
		return exchangeByShifts(f, w, level)
	}
	return f.Linear(w, f.Const64(vec.BitMatrix(func(b byte) byte { return 1 << (bits.TrailingZeros8(b) ^ run) })))
}

func exchangeByShifts(f *vec.Func, w *vec.Word, level int) *vec.Word {
	switch run := 1 << level; {
	case run < 8:
		return f.Logic(vec.Choose, f.Const(uint32(spec.RunMasks[level])), f.Shr(w, run), f.Shl(w, run))
	case run < 32:
		var order [16]byte
		for i := range order {
			order[i] = byte(i ^ run/8)
		}
		return f.Binary(VPSHUFB, w, f.Pattern(order))
	}
	return w
}
