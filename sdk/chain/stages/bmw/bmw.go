// Package bmw is Blue Midnight Wish 512, in its second-round version.
package bmw

import (
	"embed"
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include bmw.cl

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{Name: "bmw512", Hash: hash, Source: gpu.Source{Files: files, Main: "bmw.cl"}}

type block = [16]uint64

func hash(message []byte) chain.Value {
	m := block{8: 0x80, 15: 512}
	words.Read64(binary.LittleEndian, m[:], message)
	var initial, final block
	for i := range uint64(16) {
		initial[i] = 0x8081828384858687 + i*0x0808080808080808
		final[i] = 0xaaaaaaaaaaaaaaa0 + i
	}
	h := compress(&initial, &m)
	h = compress(&final, &h)
	return words.Value64(binary.LittleEndian, h[8:])
}

// spread is the functions s0 to s5.
func spread(n int, x uint64) uint64 {
	if n >= 4 {
		return x ^ x>>(n-3)
	}
	s := &spreads[n]
	return x>>s.right ^ x<<s.left ^ bits.RotateLeft64(x, s.near) ^ bits.RotateLeft64(x, s.far)
}

var (
	spreads = [4]struct {
		right, left uint8
		near, far   int
	}{{1, 3, 4, 37}, {1, 2, 13, 43}, {2, 1, 19, 53}, {2, 2, 28, 59}}
	// turns are those of the second kind of expansion.
	turns = [14]int{0, 5, 0, 11, 0, 27, 0, 32, 0, 37, 0, 43, 0, 53}
	// The folding shifts three kinds of term. A positive count is to the left.
	highShifts = [8]int{5, -7, -5, -1, -3, 6, -4, -11}
	wordShifts = [8]int{-5, 8, 5, 5, 0, -6, 6, 2}
	lowShifts  = [8]int{8, -6, 6, 4, -3, -4, -7, -2}
)

func compress(h, m *block) block {
	var q [32]uint64
	x := *h
	words.Xor(x[:], m[:])
	for j, w := range diffuse(&x) {
		q[j] = spread(j%5, w) + h[(j+1)%16]
	}

	turned := func(j int) uint64 { return bits.RotateLeft64(m[j%16], j%16+1) }
	for j := range 16 {
		sum := (turned(j) + turned(j+3) - turned(j+10) + uint64(j+16)*0x0555555555555555) ^ h[(j+7)%16]
		for i, earlier := range q[j : j+16] {
			switch {
			case j < 2:
				sum += spread((i+1)%4, earlier)
			case i < len(turns):
				sum += bits.RotateLeft64(earlier, turns[i])
			default:
				sum += spread(i-10, earlier)
			}
		}
		q[j+16] = sum
	}
	return fold(&q, m)
}

func diffuse(x *block) block {
	return block{
		x[5] - x[7] + x[10] + x[13] + x[14],
		x[6] - x[8] + x[11] + x[14] - x[15],
		x[0] + x[7] + x[9] - x[12] + x[15],
		x[0] - x[1] + x[8] - x[10] + x[13],
		x[1] + x[2] + x[9] - x[11] - x[14],
		x[3] - x[2] + x[10] - x[12] + x[15],
		x[4] - x[0] - x[3] - x[11] + x[13],
		x[1] - x[4] - x[5] - x[12] - x[14],
		x[2] - x[5] - x[6] + x[13] - x[15],
		x[0] - x[3] + x[6] - x[7] + x[14],
		x[8] - x[1] - x[4] - x[7] + x[15],
		x[8] - x[0] - x[2] - x[5] + x[9],
		x[1] + x[3] - x[6] - x[9] + x[10],
		x[2] + x[4] + x[7] + x[10] + x[11],
		x[3] - x[5] + x[8] - x[11] - x[12],
		x[12] - x[4] - x[6] - x[9] + x[13],
	}
}

func fold(q *[32]uint64, m *block) (h block) {
	var low, high uint64
	for i := range 8 {
		low ^= q[16+i]
		high ^= q[16+i] ^ q[24+i]
	}
	for i := range 8 {
		h[i] = (shift(high, highShifts[i]) ^ shift(q[16+i], wordShifts[i]) ^ m[i]) + (low ^ q[24+i] ^ q[i])
	}
	for i := range 8 {
		h[8+i] = bits.RotateLeft64(h[(i+4)%8], 9+i) + (high ^ q[24+i] ^ m[8+i]) +
			(shift(low, lowShifts[i]) ^ q[16+(i+7)%8] ^ q[8+i])
	}
	return h
}

func shift(x uint64, left int) uint64 { return x << max(left, 0) >> max(-left, 0) }
