// Package spec holds the constants and the key schedule of Whirlpool, for the reference and the
// generator.
package spec

import (
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain/stages/internal/gf256"
)

const (
	// Rounds is the number of rounds.
	Rounds = 10
	// Field is x^8 + x^4 + x^3 + x^2 + 1.
	Field gf256.Field = 0x1d
)

// State is eight rows, each with its first column in the lowest byte.
type State = [8]uint64

// The 4-bit boxes.
var (
	E        = [16]byte{1, 11, 9, 12, 13, 6, 15, 3, 14, 8, 7, 4, 10, 2, 5, 0}
	R        = [16]byte{7, 12, 11, 13, 14, 4, 9, 15, 6, 3, 8, 10, 2, 5, 1, 0}
	InverseE = func() (inverse [16]byte) {
		for x, y := range E {
			inverse[y] = byte(x)
		}
		return inverse
	}()
)

// Padding is the block that follows the message.
var Padding = State{0: 0x80, 7: bits.ReverseBytes64(512)}

// SBox is a small network of the 4-bit boxes.
var SBox = func() (box [256]byte) {
	for x := range box {
		high, low := E[x>>4], InverseE[x&15]
		box[x] = E[high^R[high^low]]<<4 | InverseE[low^R[high^low]]
	}
	return box
}()

var (
	// mixed is the S-box and the diffusion for a byte of the first column.
	mixed = gf256.Table[uint64](Field, &SBox, 1, 1, 4, 1, 8, 5, 2, 9)
	// FirstKeys are those of the initial value, which is zero.
	FirstKeys = Schedule(State{})
)

// RoundConstant returns the key of a round of the key schedule.
func RoundConstant(i int) State { return State{binary.LittleEndian.Uint64(SBox[8*i:])} }

// Columns returns the state as the kernel and the vector code hold it.
func Columns(s State) (transposed [8]uint64) {
	for i := range 64 {
		transposed[i%8] |= uint64(byte(s[i/8]>>(i%8*8))) << (i / 8 * 8)
	}
	return transposed
}

// Schedule returns the chaining value and the round keys that come of it.
func Schedule(h State) *[Rounds + 1]State {
	keys := &[Rounds + 1]State{h}
	for i := range Rounds {
		keys[i+1] = Round(&keys[i], RoundConstant(i))
	}
	return keys
}

// Round substitutes, shifts and mixes the state, and adds the key.
func Round(s *State, key State) State {
	for column := range uint(8) {
		for row := range uint(8) {
			key[row] ^= bits.RotateLeft64(mixed[byte(s[(row-column)%8]>>(8*column))], int(8*column))
		}
	}
	return key
}
