package main

import (
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/simd/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// The transform runs on two neighbouring points at once, in the halves of a word. Its 64
// coefficients are eight by eight, so it is two passes of transforms of eight points, whose root
// of unity is 4 and whose products are shifts. Such a transform grows a number at most 170-fold.
//
// Since 255 * 257 is 2^16 - 1, the lower half of 255n is the fraction of n / 257, and the upper
// half of 257 times that is the residue of n. This is exact for n from -65535 to 0.
const (
	reciprocal = 255
	// pairs is the number of words that hold 32 points. The first pass gives the same at points 32 apart.
	pairs = 16
)

// expand writes the 32 rows of a message's expansion, in their natural order.
func expand(f *vec.Func, message []*vec.Word, expanded Mem) {
	coefficients := f.At(expanded, 8*pairs)
	for i := range 4 * len(message) {
		// Byte i goes into both halves.
		var control [8]uint16
		for half := range control {
			control[half] = uint16(0x8000 + half/2*4 + i%4)
		}
		f.Store(f.At(coefficients, i), f.Binary(VPSHUFB, message[i/4], f.Pattern(control)))
	}
	sumEighths(f, coefficients, expanded)
	combineSums(f, expanded)
}

// halves packs what a function gives for an even point and the next.
func halves(point int, value func(point int) int32) uint32 {
	return uint32(value(point))&0xffff | uint32(value(point+1))<<16
}

func both(f *vec.Func, value int32) *vec.Word {
	return f.Const(halves(0, func(int) int32 { return value }))
}

// centredPower is a power of 41, from -128 to 128.
func centredPower(exponent int) int32 { return (spec.Powers[exponent%256]+128)%spec.Modulus - 128 }

// sumEighths evaluates the polynomials of every eighth coefficient at the first 32 points. The sums
// are within 129 * 170 of zero.
func sumEighths(f *vec.Func, coefficients, sums Mem) {
	in, out := f.Cursor(coefficients), f.Cursor(sums)
	f.Repeat(8, func() {
		for pair := range 2 {
			x := make([]*vec.Word, 8)
			for i := range x {
				// A negative factor keeps the product in the exact range.
				factor := halves(2*pair, func(point int) int32 { return (spec.Powers[8*i*point] - spec.Modulus) * reciprocal })
				x[i] = f.Binary(VPMULHW, f.Binary(VPMULLW, f.Load(f.At(in, 8*i)), f.Const(factor)), both(f, spec.Modulus))
			}
			for i, sum := range transformEight(f, x) {
				f.Store(f.At(out, pair+2*i), sum)
			}
		}
		f.Advance(in, f.Size())
		f.Advance(out, pairs*f.Size())
	})
}

// twiddles holds, for a pair of points, the factor of each sum for Montgomery's multiplication,
// and the last sum's share of the term x^255.
type twiddles struct {
	Factors, Quotients [8]uint32
	Padding            uint32
}

func twiddleTable() (table [pairs]twiddles) {
	for pair := range table {
		for i := range 8 {
			table[pair].Factors[i] = halves(2*pair, func(point int) int32 { return centredPower(i * point) })
			table[pair].Quotients[i] = halves(2*pair, func(point int) int32 { return centredPower(i*point) * -reciprocal })
		}
		table[pair].Padding = halves(2*pair, func(point int) int32 { return centredPower((255 - 7) * point) })
	}
	return table
}

// combineSums finishes the transform, and writes the expansion over the sums.
func combineSums(f *vec.Func, expanded Mem) {
	var layout twiddles
	at, table := f.Cursor(expanded), f.Cursor(vec.Table(twiddleTable()))
	entry := func(field uintptr, i int) *vec.Word { return f.Broadcast(table.Offset(int(field) + 4*i)) }
	f.Repeat(pairs, func() {
		x := make([]*vec.Word, 8)
		for i := range x {
			sum := f.Load(f.At(at, pairs*i))
			if i == 7 {
				sum = f.Binary(VPADDW, sum, entry(unsafe.Offsetof(layout.Padding), 0))
			}
			// The product is within 172 of zero, and needs no correction as 2^16 is 1 in the field.
			quotient := f.Binary(VPMULLW, sum, entry(unsafe.Offsetof(layout.Quotients), i))
			upper := f.Binary(VPMULHW, sum, entry(unsafe.Offsetof(layout.Factors), i))
			x[i] = f.Binary(VPSUBW, upper, f.Binary(VPMULHW, quotient, both(f, spec.Modulus)))
		}
		// This makes every point negative, and 128 too large in the field.
		x[0] = f.Binary(VPADDW, x[0], both(f, 128-128*spec.Modulus))
		storePoints(f, at, vec.Map(transformEight(f, x), func(y *vec.Word) *vec.Word {
			residue := f.Binary(VPMULHUW, f.Binary(VPMULLW, y, both(f, reciprocal)), both(f, spec.Modulus))
			return f.Binary(VPSUBW, residue, both(f, 128))
		}))
		f.Advance(at, f.Size())
		f.Advance(table, int(unsafe.Sizeof(layout)))
	})
}

// storePoints takes eight pairs of points that are 32 apart.
func storePoints(f *vec.Func, at Mem, y []*vec.Word) {
	for i, pair := range y {
		f.Store(f.At(at, pairs*i), f.Binary(VPMULLW, pair, both(f, spec.NeighbourFactor)))
	}
	join := func(low, high *vec.Word) *vec.Word { return f.Logic(vec.Choose, f.Const(0xffff), low, high) }
	for i := range 4 {
		near := f.Binary(VPMULLW, y[i], both(f, spec.OppositeFactor))
		far := f.Binary(VPMULLW, y[i+4], both(f, spec.OppositeFactor))
		f.Store(f.At(at, pairs*(8+i)), join(near, f.Shl(far, 16)))
		f.Store(f.At(at, pairs*(12+i)), join(f.Shr(near, 16), far))
	}
}

// transformEight uses that 4^4 is -1, so that no factor is more than 64.
func transformEight(f *vec.Func, x []*vec.Word) []*vec.Word {
	butterfly := func(a, b *vec.Word) (_, _ *vec.Word) { return f.Binary(VPADDW, a, b), f.Binary(VPSUBW, a, b) }
	times := func(w *vec.Word, powerOfFour int) *vec.Word { return f.Immediate(VPSLLW, w, 2*powerOfFour) }
	var sums, differences [4]*vec.Word
	for i := range sums {
		sums[i], differences[i] = butterfly(x[i], x[i+4])
	}
	y := make([]*vec.Word, 8)
	even0, even2 := butterfly(sums[0], sums[2])
	odd0, odd2 := butterfly(sums[1], sums[3])
	y[0], y[4] = butterfly(even0, odd0)
	y[2], y[6] = butterfly(even2, times(odd2, 2))
	even1, even3 := butterfly(differences[0], times(differences[2], 2))
	y[1], y[5] = butterfly(even1, f.Binary(VPADDW, times(differences[1], 1), times(differences[3], 3)))
	y[3], y[7] = butterfly(even3, f.Binary(VPADDW, times(differences[1], 3), times(differences[3], 1)))
	return y
}
