package jh

import (
	"github.com/adit-miner/adit/sdk/chain/stages/internal/irrational"
	"github.com/adit-miner/adit/sdk/chain/stages/jh/internal/spec"
)

// slicedConstants returns each round's constant as two planes, for the even and the odd elements,
// with each bit where its element lies in that round.
func slicedConstants() (sliced [spec.Rounds][4]uint64) {
	// The first constant is the fraction of the square root of 2, in 4-bit elements.
	constant := make([]byte, 64)
	root := irrational.RootFraction(2, 2, 4)
	for i := range constant {
		constant[i] = byte(root[i/16] >> (60 - i%16*4) & 15)
	}
	// The specification counts a byte's bits from the top.
	places := make([]byte, 256)
	for element := range places {
		places[element] = byte(element%2<<7 | element/2 ^ 7)
	}

	for round := range sliced {
		for element, place := range places {
			sliced[round][place/64] |= uint64(constant[element/4]>>(3-element%4)&1) << (place % 64)
			places[element] ^= place >> 7 << (round % spec.Levels)
		}
		constant, places = nextConstant(constant), permute(places)
	}
	return sliced
}

// nextConstant is the round function R6, with the first S-box throughout.
func nextConstant(elements []byte) []byte {
	sbox := [16]byte{9, 0, 4, 11, 13, 12, 3, 15, 1, 10, 2, 6, 7, 5, 8, 14}
	double := func(x byte) byte { return x<<1 ^ x>>3*0b10011 }
	for i := 0; i < len(elements); i += 2 {
		a := sbox[elements[i]]
		b := sbox[elements[i+1]] ^ double(a)
		elements[i], elements[i+1] = a^double(b), b
	}
	return permute(elements)
}

// permute is the permutation P, for any dimension.
func permute(elements []byte) []byte {
	var first, second []byte
	for i := 0; i < len(elements); i += 4 {
		first = append(first, elements[i], elements[i+3])
		second = append(second, elements[i+2], elements[i+1])
	}
	return append(first, second...)
}
