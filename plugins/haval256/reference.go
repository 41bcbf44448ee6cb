package haval256

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/adit-miner/adit/plugins/haval256/internal/spec"
)

// Sum returns the HAVAL-256/5 digest of a message.
func Sum(message []byte) (digest [32]byte) {
	state := spec.IV
	for block := range slices.Chunk(pad(message), spec.BlockSize) {
		compress(&state, block)
	}
	for i, word := range state {
		binary.LittleEndian.PutUint32(digest[4*i:], word)
	}
	return digest
}

func pad(message []byte) []byte {
	padded := append(slices.Clip(message), 0x01)
	for len(padded)%spec.BlockSize != spec.BlockSize-10 {
		padded = append(padded, 0)
	}
	padded = binary.LittleEndian.AppendUint16(padded, spec.Trailer)
	return binary.LittleEndian.AppendUint64(padded, 8*uint64(len(message)))
}

func compress(state *[8]uint32, block []byte) {
	// The state is a window that slides down, which is quicker than moving its words up.
	var words [spec.Passes*len(spec.WordOrder[0]) + len(state)]uint32
	at := len(words) - len(state)
	copy(words[at:], state[:])
	for pass, phi := range spec.Phi {
		for step, word := range spec.WordOrder[pass] {
			t := words[at:]
			p := boolean(pass, t[phi[0]], t[phi[1]], t[phi[2]], t[phi[3]], t[phi[4]], t[phi[5]], t[phi[6]])
			at--
			words[at] = bits.RotateLeft32(p, -7) + bits.RotateLeft32(t[7], -11) +
				binary.LittleEndian.Uint32(block[4*word:]) + spec.Constants[pass][step]
		}
	}
	for i := range state {
		state[i] += words[i]
	}
}

// boolean is each pass's function, in the algebraic normal form of the paper.
func boolean(pass int, x6, x5, x4, x3, x2, x1, x0 uint32) uint32 {
	switch pass {
	case 0:
		return x1&x4 ^ x2&x5 ^ x3&x6 ^ x0&x1 ^ x0
	case 1:
		return x1&x2&x3 ^ x2&x4&x5 ^ x1&x2 ^ x1&x4 ^ x2&x6 ^ x3&x5 ^ x4&x5 ^ x0&x2 ^ x0
	case 2:
		return x1&x2&x3 ^ x1&x4 ^ x2&x5 ^ x3&x6 ^ x0&x3 ^ x0
	case 3:
		return x1&x2&x3 ^ x2&x4&x5 ^ x3&x4&x6 ^ x1&x4 ^ x2&x6 ^ x3&x4 ^ x3&x5 ^ x3&x6 ^ x4&x5 ^ x4&x6 ^ x0&x4 ^ x0
	default:
		return x1&x4 ^ x2&x5 ^ x3&x6 ^ x0&x1&x2&x3 ^ x0&x5 ^ x0
	}
}
