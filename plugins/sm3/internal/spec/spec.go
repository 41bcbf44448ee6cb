// Package spec holds the constants of SM3, for the reference and the generator.
package spec

import "math/bits"

// The shape of the hash.
const (
	BlockSize = 64
	Rounds    = 64
	// XORRounds is the number of rounds, at the start, whose Boolean functions are plain XORs.
	XORRounds = 16
)

// IV is the first state.
var IV = [8]uint32{0x7380166f, 0x4914b2b9, 0x172442d7, 0xda8a0600, 0xa96f30bc, 0x163138aa, 0xe38dee4d, 0xb0fb0e4e}

// Constant returns T_j, rotated as round j adds it.
func Constant(j int) uint32 {
	if j < XORRounds {
		return bits.RotateLeft32(0x79cc4519, j)
	}
	return bits.RotateLeft32(0x7a879d8a, j)
}
