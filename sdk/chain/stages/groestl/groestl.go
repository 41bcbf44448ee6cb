// Package groestl is Grøstl-512, in the final version of the SHA-3 competition.
package groestl

import (
	"embed"
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/groestl/internal/spec"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/aes"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/gf256"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include groestl.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{
	Name: "groestl512", Hash: hash, Source: gpu.Source{Files: files, Main: "groestl.cl"}, Table: table,
	Routines: routines,
}

// state is sixteen columns, each with its first row in the lowest byte.
type state = [16]uint64

// mixed is SubBytes and MixBytes for a byte of the first row.
var mixed = gf256.Table[uint64](aes.Field, &aes.SBox, 2, 7, 5, 3, 5, 4, 3, 2)

func table() []uint32 {
	multiples := gf256.Table[uint32](aes.Field, &aes.SBox, 1, 0, 2, 0)
	return multiples[:]
}

func hash(message []byte) chain.Value {
	// The state ends in the digest's size and the padding in the count of blocks, both big-endian.
	h := state{15: bits.ReverseBytes64(512)}
	m := state{8: 0x80, 15: bits.ReverseBytes64(1)}
	words.Read64(binary.LittleEndian, m[:], message)

	sum := h
	words.Xor(sum[:], m[:])
	words.Xor(h[:], permute(&spec.P, sum))
	words.Xor(h[:], permute(&spec.Q, m))
	words.Xor(h[:], permute(&spec.P, h))
	return words.Value64(binary.LittleEndian, h[8:])
}

func permute(p *spec.Permutation, s state) []uint64 {
	for round := range spec.Rounds {
		for column := range s {
			s[column] ^= p.Flip ^ uint64(column<<4^round)<<(8*p.CounterRow)
		}
		var next state
		for row, shift := range p.Shifts {
			for column := range uint(len(s)) {
				next[column] ^= bits.RotateLeft64(mixed[byte(s[(column+shift)%16]>>(8*uint(row)))], 8*row)
			}
		}
		s = next
	}
	return s[:]
}
