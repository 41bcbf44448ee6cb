package sm3

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/adit-miner/adit/plugins/sm3/internal/spec"
)

// Sum returns the SM3 digest of a message.
func Sum(message []byte) (digest [32]byte) {
	state := spec.IV
	for block := range slices.Chunk(pad(message), spec.BlockSize) {
		compress(&state, block)
	}
	for i, word := range state {
		binary.BigEndian.PutUint32(digest[4*i:], word)
	}
	return digest
}

func pad(message []byte) []byte {
	padded := append(slices.Clip(message), 0x80)
	for len(padded)%spec.BlockSize != spec.BlockSize-8 {
		padded = append(padded, 0)
	}
	return binary.BigEndian.AppendUint64(padded, 8*uint64(len(message)))
}

func expand(block []byte) (w [spec.Rounds + 4]uint32) {
	for j := range 16 {
		w[j] = binary.BigEndian.Uint32(block[4*j:])
	}
	for j := 16; j < len(w); j++ {
		w[j] = p1(w[j-16]^w[j-9]^rotl(w[j-3], 15)) ^ rotl(w[j-13], 7) ^ w[j-6]
	}
	return w
}

func compress(v *[8]uint32, block []byte) {
	w := expand(block)
	a, b, c, d, e, f, g, h := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
	for j := range spec.Rounds {
		ff, gg := a^b^c, e^f^g
		if j >= spec.XORRounds {
			ff, gg = a&b|a&c|b&c, e&f|^e&g
		}
		ss1 := rotl(rotl(a, 12)+e+spec.Constant(j), 7)
		ss2 := ss1 ^ rotl(a, 12)
		tt1 := ff + d + ss2 + (w[j] ^ w[j+4])
		tt2 := gg + h + ss1 + w[j]
		a, b, c, d = tt1, a, rotl(b, 9), c
		e, f, g, h = p0(tt2), e, rotl(f, 19), g
	}
	for i, word := range [8]uint32{a, b, c, d, e, f, g, h} {
		v[i] ^= word
	}
}

func p0(x uint32) uint32 { return x ^ rotl(x, 9) ^ rotl(x, 17) }

func p1(x uint32) uint32 { return x ^ rotl(x, 15) ^ rotl(x, 23) }

func rotl(x uint32, n int) uint32 { return bits.RotateLeft32(x, n) }
