// Package blake is BLAKE-512, in the final version of the SHA-3 competition.
package blake

import (
	"embed"
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/irrational"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include blake.cl

//go:embed *.cl *.ptx
var files embed.FS

// Head hashes the header, and so begins a chain.
var Head = chain.Head{Name: "blake512", Hash: hash, Source: gpu.Source{Files: files, Main: "blake.cl"}, Table: table}

const rounds = 16

var (
	// initial is that of SHA-512.
	initial = [8]uint64(irrational.PrimeRoots(2, 8))
	// pi is the start of that number's fraction.
	pi = [16]uint64{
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

func table() []uint32 { return words.Table64(initial[:], pi[:]) }

func hash(header []byte) chain.Value {
	const length = 640
	m := [16]uint64{10: 1 << 63, 13: 1, 15: length}
	words.Read64(binary.BigEndian, m[:], header)

	var v [16]uint64
	copy(v[:], initial[:])
	copy(v[8:], pi[:])
	v[12] ^= length
	v[13] ^= length
	for round := range rounds {
		for i := range 8 {
			pair := sigma[round%10] >> (56 - 8*i)
			first, second := pair>>4&15, pair&15
			// The first four steps mix the columns, and the last four the diagonals.
			slant := i / 4
			a, b, c, d := &v[i%4], &v[4+(i+slant)%4], &v[8+(i+2*slant)%4], &v[12+(i+3*slant)%4]
			*a, *b, *c, *d = mix(*a, *b, *c, *d, m[first]^pi[second], 32, 25)
			*a, *b, *c, *d = mix(*a, *b, *c, *d, m[second]^pi[first], 16, 11)
		}
	}
	words.Xor(v[:], v[8:])
	words.Xor(v[:], initial[:])
	return words.Value64(binary.BigEndian, v[:])
}

// mix is half of the function G.
func mix(a, b, c, d, input uint64, turnD, turnB int) (_, _, _, _ uint64) {
	a += b + input
	d = bits.RotateLeft64(d^a, -turnD)
	c += d
	return a, bits.RotateLeft64(b^c, -turnB), c, d
}
