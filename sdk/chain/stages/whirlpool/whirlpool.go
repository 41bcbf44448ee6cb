// Package whirlpool is Whirlpool, in its final version of 2003.
package whirlpool

import (
	"embed"
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/gf256"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include whirlpool.cl

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{Name: "whirlpool", Hash: hash, Source: gpu.Source{Files: files, Main: "whirlpool.cl"}, Table: table}

const (
	rounds = 10
	// field is x^8 + x^4 + x^3 + x^2 + 1.
	field gf256.Field = 0x1d
)

// state is eight rows, each with its first column in the lowest byte.
type state = [8]uint64

// sbox is a small network of the 4-bit boxes E, its inverse, and R.
var sbox = func() (box [256]byte) {
	e := [16]byte{1, 11, 9, 12, 13, 6, 15, 3, 14, 8, 7, 4, 10, 2, 5, 0}
	r := [16]byte{7, 12, 11, 13, 14, 4, 9, 15, 6, 3, 8, 10, 2, 5, 1, 0}
	var inverse [16]byte
	for x, y := range e {
		inverse[y] = byte(x)
	}
	for x := range box {
		high, low := e[x>>4], inverse[x&15]
		box[x] = e[high^r[high^low]]<<4 | inverse[low^r[high^low]]
	}
	return box
}()

var (
	// mixed is the S-box and the diffusion for a byte of the first column.
	mixed = gf256.Table[uint64](field, &sbox, 1, 1, 4, 1, 8, 5, 2, 9)
	// firstKeys are those of the initial value, which is zero.
	firstKeys = schedule(state{})
)

func roundConstant(round int) state { return state{binary.LittleEndian.Uint64(sbox[8*round:])} }

func table() []uint32 {
	multiples := gf256.Table[uint32](field, &sbox, 1, 0, 4, 0)
	var keys, constants []uint64
	for round := range rounds {
		keys = append(keys, columns(firstKeys[round+1])...)
		constants = append(constants, columns(roundConstant(round))...)
	}
	return append(multiples[:], words.Table64(keys, constants)...)
}

// columns returns the state as the kernel holds it.
func columns(s state) []uint64 {
	transposed := make([]uint64, 8)
	for i := range 64 {
		transposed[i%8] |= uint64(byte(s[i/8]>>(i%8*8))) << (i / 8 * 8)
	}
	return transposed
}

func hash(message []byte) chain.Value {
	var m state
	words.Read64(binary.LittleEndian, m[:], message)
	h := compress(firstKeys, m)
	h = compress(schedule(h), state{0: 0x80, 7: bits.ReverseBytes64(512)})
	return words.Value64(binary.LittleEndian, h[:])
}

// schedule returns the chaining value and the round keys that come of it.
func schedule(h state) *[rounds + 1]state {
	keys := &[rounds + 1]state{h}
	for i := range rounds {
		keys[i+1] = round(&keys[i], roundConstant(i))
	}
	return keys
}

// compress encrypts the block, and adds both it and the chaining value.
func compress(keys *[rounds + 1]state, m state) state {
	words.Xor(m[:], keys[0][:])
	s := m
	for _, key := range keys[1:] {
		s = round(&s, key)
	}
	words.Xor(s[:], m[:])
	return s
}

func round(s *state, key state) state {
	for column := range uint(8) {
		for row := range uint(8) {
			key[row] ^= bits.RotateLeft64(mixed[byte(s[(row-column)%8]>>(8*column))], int(8*column))
		}
	}
	return key
}
