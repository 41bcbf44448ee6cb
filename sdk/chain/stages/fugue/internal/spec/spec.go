// Package spec holds the constants of Fugue-512, for the reference and the generator.
package spec

import "math/bits"

// Columns is the size of the state, in 32-bit words.
const Columns = 36

// The shape of the hash.
const (
	// WordSubrounds follow each word of the message, and FinalSubrounds the whole of it.
	WordSubrounds  = 4
	FinalSubrounds = 32
	ClosingRounds  = 13
)

// Padding follows the message, and is its length in bits.
var Padding = [2]uint32{1: bits.ReverseBytes32(512)}

// Factors is the first column of the circulant matrix M.
var Factors = [4]byte{1, 1, 7, 4}

// Initial is the first state.
var Initial = func() (s [Columns]uint32) {
	for i, word := range [16]uint32{
		0x8807a57e, 0xe616af75, 0xc5d3e4db, 0xac9ab027, 0xd915f117, 0xb6eecc54, 0x06e8020b, 0x4a92efd1,
		0xaac6e2c9, 0xddb21398, 0xcae65838, 0x437f203f, 0x25ea78e7, 0x951fddd6, 0xda6ed11d, 0xe13e3567,
	} {
		s[Columns-16+i] = bits.ReverseBytes32(word)
	}
	return s
}()

// ClosingSteps says, for each step of a closing round, where the first column is added and how
// far the ring then turns.
var ClosingSteps = [4]struct {
	Targets [4]int64
	Turn    int64
}{{[4]int64{4, 9, 18, 27}, 9}, {[4]int64{4, 10, 18, 27}, 9}, {[4]int64{4, 10, 19, 27}, 9}, {[4]int64{4, 10, 19, 28}, 8}}
