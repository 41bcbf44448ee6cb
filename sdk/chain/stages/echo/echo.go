// Package echo is ECHO-512, in its second-round version, without a salt.
package echo

import (
	"embed"
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/echo/internal/spec"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/aes"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include echo.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{
	Name: "echo512", Hash: hash, Source: gpu.Source{Files: files, Main: "echo.cl"}, Table: table,
	Routines: routines,
}

// state is four columns of four blocks.
type state [16]aes.Block

func table() (list []uint32) {
	for _, entry := range &aes.Table {
		list = append(list, entry, bits.RotateLeft32(entry, 16))
	}
	s := state(spec.Padded)
	s.substitute(0)
	for _, block := range s {
		list = append(list, block[:]...)
	}
	return list
}

func hash(message []byte) chain.Value {
	var h [16]uint32
	words.Read32(binary.LittleEndian, h[:], message)
	s := state(spec.Padded)
	for i := range 4 {
		s[8+i] = aes.Block(h[4*i:])
	}
	for round := range spec.Rounds {
		s.substitute(round)
		s = s.shiftedAndMixed()
	}
	for i := range 4 {
		sum := spec.Padded[i].Xor(s[i]).Xor(s[8+i])
		words.Xor(h[4*i:], sum[:])
	}
	return words.Value32(binary.LittleEndian, h[:])
}

func (s *state) substitute(round int) {
	for i := range s {
		s[i] = s[i].Round().Xor(aes.Block{uint32(spec.Length + 16*round + i)}).Round()
	}
}

// shiftedAndMixed is ShiftRows on whole blocks, and MixColumns on each byte of a column's blocks.
func (s *state) shiftedAndMixed() (next state) {
	for top := 0; top < len(s); top += 4 {
		for i := range 4 {
			a, b, c, d := s[top][i], s[(top+5)%16][i], s[(top+10)%16][i], s[(top+15)%16][i]
			next[top][i] = double(a^b) ^ b ^ c ^ d
			next[top+1][i] = double(b^c) ^ c ^ d ^ a
			next[top+2][i] = double(c^d) ^ d ^ a ^ b
			next[top+3][i] = double(d^a) ^ a ^ b ^ c
		}
	}
	return next
}

// double multiplies each of four bytes by 2 in the field.
func double(x uint32) uint32 { return x&0x7f7f7f7f<<1 ^ x>>7&0x01010101*uint32(aes.Field) }
