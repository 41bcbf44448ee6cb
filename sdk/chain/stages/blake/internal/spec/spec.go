// Package spec holds the constants of BLAKE-512, for the reference and the generator.
package spec

import "github.com/adit-miner/adit/sdk/chain/stages/internal/irrational"

// The shape of the hash.
const (
	Rounds = 16
	// Length is a header's, in bits.
	Length = 640
)

var (
	// Initial is that of SHA-512.
	Initial = [8]uint64(irrational.PrimeRoots(2, 8))
	// Pi is the start of that number's fraction.
	Pi = [16]uint64{
		0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x082efa98ec4e6c89,
		0x452821e638d01377, 0xbe5466cf34e90c6c, 0xc0ac29b7c97c50dd, 0x3f84d5b5b5470917,
		0x9216d5d98979fb1b, 0xd1310ba698dfb5ac, 0x2ffd72dbd01adfb7, 0xb8e1afed6a267e96,
		0xba7c9045f12c7f99, 0x24a19947b3916cf7, 0x0801f2e2858efc16, 0x636920d871574e69,
	}
	// sigma holds the order of the message words in each round, a digit for each.
	sigma = [10]uint64{
		0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8, 0x905724afe1bc683d,
		0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0,
	}
)

// Padding is the block of a header, with zeros in the header's place.
var Padding = [16]uint64{10: 1 << 63, 13: 1, 15: Length}

// Turns are the rotations of d and b, to the right, in each half of the function G.
var Turns = [2][2]int{{32, 25}, {16, 11}}

// Start returns the state before the first round.
func Start() (v [16]uint64) {
	copy(v[:], Initial[:])
	copy(v[8:], Pi[:])
	v[12] ^= Length
	v[13] ^= Length
	return v
}

// Words returns the state's words that a step of a round mixes: first columns, then diagonals.
func Words(step int) (a, b, c, d int) {
	slant := step / 4
	return step % 4, 4 + (step+slant)%4, 8 + (step+2*slant)%4, 12 + (step+3*slant)%4
}

// Input returns the message word that a half of a step adds, and the constant that masks it.
func Input(round, step, half int) (word int, mask uint64) {
	pair := sigma[round%10] >> (56 - 8*step)
	return int(pair >> (4 - 4*half) & 15), Pi[pair>>(4*half)&15]
}
