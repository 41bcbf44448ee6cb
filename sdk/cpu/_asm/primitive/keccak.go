package primitive

import (
	"sync"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

const (
	keccakRounds = 24
	// keccakUnroll spares most rounds the trip through memory that a loop makes the state take.
	keccakUnroll = 6
)

// keccakConstants is the table of round constants, from the shift register of FIPS 202.
var keccakConstants = sync.OnceValue(func() operand.Mem {
	table := build.GLOBL("keccakConstants", attr.RODATA|attr.NOPTR)
	register := uint8(1)
	for round := range keccakRounds {
		var constant uint64
		for bit := range 7 {
			constant |= uint64(register&1) << (1<<bit - 1)
			register = register<<1 ^ register>>7*0x71
		}
		build.DATA(8*round, operand.U64(constant))
	}
	return table
})

// KeccakF1600 permutes states in memory, one to each 64-bit lane. Word (x, y) of them all is the
// vector at address(x + 5y).
func KeccakF1600(f *vec.Func, address func(word int) operand.Mem) {
	table, constants, passes := keccakConstants(), operand.Mem{Base: build.GP64()}, build.GP64()
	f.Do(func() {
		build.LEAQ(table, constants.Base)
		build.MOVQ(operand.U32(keccakRounds/keccakUnroll), passes)
	})
	f.Loop(passes, func() {
		var a [25]*vec.Word
		for i := range a {
			a[i] = f.Load(address(i))
		}
		for round := range keccakUnroll {
			a = keccakRound(f, a)
			a[0] = f.Xor(a[0], f.Broadcast64(constants.Offset(8*round)))
		}
		for i, word := range a {
			f.Store(address(i), word)
		}
		f.Do(func() { build.ADDQ(operand.U8(8*keccakUnroll), constants.Base) })
	})
}

// keccakRound is a round without its constant.
func keccakRound(f *vec.Func, a [25]*vec.Word) (out [25]*vec.Word) {
	var parity [5]*vec.Word
	for x := range parity {
		parity[x] = f.Xor(a[x], a[x+5], a[x+10], a[x+15], a[x+20])
	}
	// Theta adds two words to each of a column. AVX-512 does that in one step, column by column;
	// AVX2 joins the two and adds them when a row is due, which spares its few registers.
	var joined [5]*vec.Word
	for x := range 5 {
		left, right := parity[(x+4)%5], f.Rotl64(parity[(x+1)%5], 1)
		if f.ISA == vec.AVX2 {
			joined[x] = f.Xor(left, right)
			continue
		}
		for y := range 5 {
			a[x+5*y] = f.Xor(a[x+5*y], left, right)
		}
	}
	rotations := keccakRotations()
	for y := range 5 {
		var row [5]*vec.Word
		for x := range row {
			column := (x + 3*y) % 5
			word := a[column+5*x]
			if joined[column] != nil {
				word = f.Xor(word, joined[column])
			}
			row[x] = f.Rotl64(word, rotations[column+5*x])
		}
		for x := range row {
			out[x+5*y] = f.Logic(func(a, b, c uint32) uint32 { return a ^ ^b&c }, row[x], row[(x+1)%5], row[(x+2)%5])
		}
	}
	return out
}

func keccakRotations() (rotations [25]int) {
	x, y := 1, 0
	for t := range 24 {
		rotations[x+5*y] = (t + 1) * (t + 2) / 2 % 64
		x, y = y, (2*x+3*y)%5
	}
	return rotations
}
