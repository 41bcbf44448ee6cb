package simd

import (
	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/simd/internal/spec"
)

func expand(message *chain.Value, final bool) (expanded [32]row) {
	y := transform(message, final)
	for step, i := range spec.RowOrder {
		// Each word is a multiple of two points of the transform, in 16 bits each.
		factor, first, apart := int32(spec.NeighbourFactor), 16*i, 1
		if i >= 16 {
			factor, first, apart = spec.OppositeFactor, 16*(i%8)+i/24, 128
		}
		for j := range expanded[step] {
			low, high := y[first+2*j], y[first+2*j+apart]
			expanded[step][j] = uint32(factor*low)&0xffff | uint32(factor*high)<<16
		}
	}
	return expanded
}

// transform evaluates a polynomial at each of the powers, giving numbers from -128 to 128. The
// polynomial is the message plus x^255, and in a final block also x^253.
func transform(message *chain.Value, final bool) (y [256]int32) {
	// The eighth powers of points 32 apart are equal, so those points share the sums over every
	// eighth coefficient.
	for point := range 32 {
		var sums [8]int32
		for j, coefficient := range message {
			sums[j%8] += int32(coefficient) * spec.Powers[point*j%256]
		}
		sums[255%8] += spec.Powers[point*255%256]
		if final {
			sums[253%8] += spec.Powers[point*253%256]
		}
		for offset := 0; offset < len(y); offset += 32 {
			var total int32
			for j, sum := range &sums {
				total += sum * spec.Powers[offset*j%256]
			}
			y[point+offset] = (total+128)%spec.Modulus - 128
		}
	}
	return y
}

// transformTable returns the kernel's factors for the sums in transform. For each of 32 points
// there are 64 bytes, in order of sum, which are one less than the factor so that 256 fits. Then
// comes each point's term x^255.
func transformTable() []uint32 {
	const paddingTerms = 32 * 16
	table := make([]uint32, paddingTerms+32)
	for point := range 32 {
		for j := range 64 {
			place := 64*point + j%8*8 + j/8
			table[place/4] |= uint32(spec.Powers[point*j%256]-1) << (place % 4 * 8)
		}
		table[paddingTerms+point] = uint32(spec.Powers[point*255%256])
	}
	return table
}
