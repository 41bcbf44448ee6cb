// Package spec holds the constants of Skein-512, and the compression from which the first state
// comes, for the reference and the generator.
package spec

import "math/bits"

// Block is a message block or a state.
type Block = [8]uint64

// The shape of Threefish.
const (
	Rounds  = 72
	Subkeys = Rounds/4 + 1
	// Parity is the XOR of the nine words of an extended key.
	Parity = 0x1bd11bdaa9fc1a22
)

// Turns are the rotations of each round's four pairs.
var Turns = [8][4]int{
	{46, 36, 19, 37}, {33, 27, 14, 42}, {17, 49, 36, 39}, {44, 9, 54, 56},
	{39, 30, 34, 24}, {13, 50, 10, 17}, {25, 29, 39, 43}, {8, 35, 56, 22},
}

// Permute ends a round.
func Permute[W any](x []W) { x[0], x[2], x[3], x[4], x[6], x[7] = x[2], x[4], x[7], x[6], x[0], x[3] }

// Tweak describes an input of one block.
type Tweak struct{ blockType, length uint64 }

// The inputs of a hash of 64 bytes.
var (
	configuration = Tweak{4, 32}
	Message       = Tweak{48, 64}
	Output        = Tweak{63, 8}
)

// Words returns what the tweak adds to the last three words of a subkey.
func (t Tweak) Words(subkey int) [3]uint64 {
	const firstAndFinal = 3 << 62
	low, high := t.length, firstAndFinal|t.blockType<<56
	words := [3]uint64{low, high, low ^ high}
	return [3]uint64{words[subkey%3], words[(subkey+1)%3], uint64(subkey)}
}

// Initial is the state after the configuration: "SHA3", version 1, and the digest's size.
var Initial = Absorb(Block{}, Block{1<<32 | 0x33414853, 512}, configuration)

// Absorb is UBI for an input of one block.
func Absorb(h, m Block, tweak Tweak) Block {
	h = threefish(h, tweak, m)
	for i := range h {
		h[i] ^= m[i]
	}
	return h
}

func threefish(key Block, tweak Tweak, x Block) Block {
	keys := [9]uint64{8: Parity}
	for i, word := range key {
		keys[i] = word
		keys[8] ^= word
	}
	addSubkey := func(n int) {
		for i := range x {
			x[i] += keys[(n+i)%9]
		}
		for i, word := range tweak.Words(n) {
			x[5+i] += word
		}
	}
	for round := range Rounds {
		if round%4 == 0 {
			addSubkey(round / 4)
		}
		for i, turn := range &Turns[round%8] {
			x[2*i] += x[2*i+1]
			x[2*i+1] = bits.RotateLeft64(x[2*i+1], turn) ^ x[2*i]
		}
		Permute(x[:])
	}
	addSubkey(Subkeys - 1)
	return x
}
