// Package hamsi is Hamsi-512, in its second-round version.
package hamsi

import (
	"embed"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/hamsi/internal/spec"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include hamsi.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{
	Name: "hamsi512", Hash: hash, Source: gpu.Source{Files: files, Main: "hamsi.cl"},
	Table: table, Routines: routines,
}

// half is a chaining value or an expanded block, and state the two together: four rows of eight.
type (
	half  = [16]uint32
	state [32]uint32
)

var (
	initial = func() (h half) {
		words.Read32(binary.BigEndian, h[:], []byte("steelpark Arenberg 10, bus 2446, B-3001 Leuven-Heverlee, Belgium"))
		return h
	}()

	constants      = arrange(0xff00, 0xf0f0, 0xcccc, 0xaaaa)
	finalConstants = arrange(0xcaf9, 0x639c, 0x0ff0, 0xf9c0)
)

// arrange makes the round constants, each of which is two of the same four half words.
func arrange(halves ...uint32) (list state) {
	const order = "01 23 12 03 23 10 32 10 12 30 20 31 31 02 21 03 23 01 03 12 10 23 10 32 30 12 31 20 02 31 03 21"
	for i := range list {
		list[i] = halves[order[3*i]-'0']<<16 | halves[order[3*i+1]-'0']
	}
	return list
}

func table() []uint32 {
	return slices.Concat(expansionTable(), initial[:], constants[:], finalConstants[:])
}

func hash(message []byte) chain.Value {
	h := initial
	for block := range slices.Chunk(message, 8) {
		compress(&h, binary.LittleEndian.Uint64(block), &constants, spec.Rounds)
	}
	compress(&h, 0x80, &constants, spec.Rounds)
	compress(&h, bits.ReverseBytes64(512), &finalConstants, spec.FinalRounds)
	return words.Value32(binary.BigEndian, h[:])
}

func compress(h *half, block uint64, constants *state, rounds uint32) {
	var s state
	m := expand(block)
	for i := range h {
		ofBlock, ofChaining := spec.Places(i)
		s[ofBlock], s[ofChaining] = m[i], h[i]
	}
	for round := range rounds {
		words.Xor(s[:], constants[:])
		s[1] ^= round
		for i := range 8 {
			s[i], s[8+i], s[16+i], s[24+i] = substitute(s[i], s[8+i], s[16+i], s[24+i])
		}
		for i := range 8 {
			s.diffuse(i, 8+(i+1)%8, 16+(i+2)%8, 24+(i+3)%8)
		}
		for _, four := range &spec.DiffusedAgain {
			s.diffuse(four[0], four[1], four[2], four[3])
		}
	}
	words.Xor(h[:], s[:8])
	words.Xor(h[8:], s[16:24])
}

// substitute is the S-box 8 6 7 9 3 12 10 15 13 1 14 4 0 11 5 2 as polynomials, lowest bit first.
func substitute(a, b, c, d uint32) (_, _, _, _ uint32) {
	common := a ^ b ^ b&c ^ c&d ^ a&b&d ^ a&c&d
	return b ^ c ^ d ^ a&c,
		c ^ a&d ^ a&b&c ^ common,
		d ^ b&d ^ common,
		^(a ^ b ^ c ^ b&d ^ a&b&c)
}

// diffuse is the linear transformation of Serpent.
func (s *state) diffuse(i, j, k, l int) {
	a, c := bits.RotateLeft32(s[i], 13), bits.RotateLeft32(s[k], 3)
	b, d := bits.RotateLeft32(s[j]^a^c, 1), bits.RotateLeft32(s[l]^c^a<<3, 7)
	s[i], s[j], s[k], s[l] = bits.RotateLeft32(a^b^d, 5), b, bits.RotateLeft32(c^d^b<<7, 22), d
}
