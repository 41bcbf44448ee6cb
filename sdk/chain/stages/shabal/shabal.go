// Package shabal is Shabal-512.
package shabal

import (
	"embed"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include shabal.cl

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{Name: "shabal512", Hash: hash, Source: gpu.Source{Files: files, Main: "shabal.cl"}, Table: table}

type block = [16]uint32

type state struct {
	a    [12]uint32
	b, c block
}

// initial is the state after two blocks, numbered -1 and 0, that count up from the digest's size.
var initial = func() (s state) {
	for number := int64(-1); number <= 0; number++ {
		var m block
		for i := range m {
			m[i] = uint32(512 + 16*int(number+1) + i)
		}
		s.absorb(&m, number)
	}
	return s
}()

func table() []uint32 { return slices.Concat(initial.a[:], initial.b[:], initial.c[:]) }

func hash(message []byte) chain.Value {
	var m block
	words.Read32(binary.LittleEndian, m[:], message)
	s := initial
	s.absorb(&m, 1)
	// The last block is taken three more times, under the same number.
	for range 4 {
		s.absorb(&block{0x80}, 2)
	}
	return words.Value32(binary.LittleEndian, s.c[:])
}

func (s *state) absorb(m *block, number int64) {
	a, b, c := &s.a, &s.b, &s.c
	a[0] ^= uint32(number)
	a[1] ^= uint32(number >> 32)
	for i := range b {
		b[i] = bits.RotateLeft32(b[i]+m[i], 17)
	}
	for i := range uint(48) {
		a[i%12] = 3*(a[i%12]^5*bits.RotateLeft32(a[(i+11)%12], 15)^c[(8-i)%16]) ^
			b[(i+13)%16] ^ b[(i+9)%16]&^b[(i+6)%16] ^ m[i%16]
		b[i%16] = ^bits.RotateLeft32(b[i%16], 1) ^ a[i%12]
	}
	for i := range 36 {
		a[i%12] += c[(i+3)%16]
	}
	for i := range b {
		b[i], c[i] = c[i]-m[i], b[i]
	}
}
