// Package bmw is Blue Midnight Wish 512, in its second-round version.
package bmw

import (
	"embed"
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/bmw/internal/spec"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include bmw.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{Name: "bmw512", Hash: hash, Source: gpu.Source{Files: files, Main: "bmw.cl"}, Routines: routines}

type block = spec.Block

func hash(message []byte) chain.Value {
	m := spec.Padding
	words.Read64(binary.LittleEndian, m[:], message)
	for i := range spec.States {
		m = compress(&spec.States[i], &m)
	}
	return words.Value64(binary.LittleEndian, m[8:])
}

// spread is the functions s0 to s5.
func spread(n int, x uint64) uint64 {
	if n >= 4 {
		return x ^ x>>(n-3)
	}
	s := &spec.Spreads[n]
	return x>>s.Right ^ x<<s.Left ^ bits.RotateLeft64(x, s.Near) ^ bits.RotateLeft64(x, s.Far)
}

func compress(h, m *block) block {
	var q [32]uint64
	x := *h
	words.Xor(x[:], m[:])
	for j, terms := range &spec.Diffusion {
		q[j] = spread(j%5, total(&x, terms.Plus)-total(&x, terms.Minus)) + h[(j+1)%16]
	}

	turned := func(j int) uint64 { return bits.RotateLeft64(m[j%16], j%16+1) }
	for j := range 16 {
		sum := (turned(j) + turned(j+3) - turned(j+10) + spec.Constant(j)) ^ h[(j+7)%16]
		for i, earlier := range q[j : j+16] {
			switch {
			case j < 2:
				sum += spread((i+1)%4, earlier)
			case i < len(spec.Turns):
				sum += bits.RotateLeft64(earlier, spec.Turns[i])
			default:
				sum += spread(i-10, earlier)
			}
		}
		q[j+16] = sum
	}
	return fold(&q, m)
}

func total(x *block, indexes []int) (sum uint64) {
	for _, i := range indexes {
		sum += x[i]
	}
	return sum
}

func fold(q *[32]uint64, m *block) (h block) {
	var low, high uint64
	for i := range 8 {
		low ^= q[16+i]
		high ^= q[16+i] ^ q[24+i]
	}
	for i := range 8 {
		h[i] = (shift(high, spec.HighShifts[i]) ^ shift(q[16+i], spec.WordShifts[i]) ^ m[i]) + (low ^ q[24+i] ^ q[i])
	}
	for i := range 8 {
		h[8+i] = bits.RotateLeft64(h[(i+4)%8], 9+i) + (high ^ q[24+i] ^ m[8+i]) +
			(shift(low, spec.LowShifts[i]) ^ q[16+(i+7)%8] ^ q[8+i])
	}
	return h
}

func shift(x uint64, left int) uint64 { return x << max(left, 0) >> max(-left, 0) }
