// Package spec holds the shape of JH-512, for the reference and the generator.
package spec

const (
	// Rounds is the length of the permutation.
	Rounds = 42
	// Levels is the number of rounds after which the bitsliced elements are back in their places.
	Levels = 7
)

// RunMasks selects every other run of 2^level bits.
var RunMasks = [Levels - 1]uint64{
	0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f, 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff,
}
