package vec

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/build"
)

// Terms lists the words that are to be multiplied by each factor.
type Terms map[byte][]*Word

// Combine sums the terms, byte by byte, in the field of 256 elements whose polynomial is x^8 plus
// the one given.
func (f *Func) Combine(polynomial byte, terms Terms) *Word {
	factors := slices.Sorted(maps.Keys(terms))
	if f.Has("GFNI") {
		products := slices.Clone(terms[1])
		for _, factor := range factors {
			if factor != 1 {
				matrix := f.Const64(productMatrix(polynomial, factor))
				products = append(products, f.Linear(f.Xor(terms[factor]...), matrix))
			}
		}
		return f.Xor(products...)
	}

	// Horner's rule. A shuffle gives the polynomial where the top bit is clear, not where it is
	// set, so each doubling is off by a constant. One addition at the end takes them all away.
	var sum []*Word
	var excess byte
	for bit := bits.Len8(slices.Max(factors)) - 1; bit >= 0; bit-- {
		if sum != nil {
			w := f.Xor(sum...)
			sum = []*Word{f.Binary(build.VPADDB, w, w), f.Binary(build.VPSHUFB, f.Byte(polynomial), w)}
			excess = double(polynomial, excess) ^ polynomial
		}
		for _, factor := range factors {
			if factor>>bit&1 == 1 {
				sum = append(sum, terms[factor]...)
			}
		}
	}
	return f.Xor(append(sum, f.Byte(excess))...)
}

func double(polynomial, x byte) byte { return x<<1 ^ polynomial*(x>>7) }

// productMatrix returns the matrix of bits that multiplies by the factor.
func productMatrix(polynomial, factor byte) uint64 {
	return BitMatrix(func(bit byte) byte {
		product := factor
		for range bits.TrailingZeros8(bit) {
			product = double(polynomial, product)
		}
		return product
	})
}
