// Package luffa is Luffa-512, version 2.
package luffa

import (
	"embed"
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/chain/stages/luffa/internal/spec"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include luffa.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{
	Name: "luffa512", Hash: hash, Source: gpu.Source{Files: files, Main: "luffa.cl"},
	Table: table, Routines: routines,
}

// lane is a polynomial whose coefficients are words, the constant term first.
type lane [8]uint32

type state [spec.Lanes]lane

var initial = state{
	{0x6d251e69, 0x44b051e0, 0x4eaa6fb4, 0xdbf78465, 0x6e292011, 0x90152df4, 0xee058139, 0xdef610bb},
	{0xc3b44b95, 0xd9d2f256, 0x70eee9a0, 0xde099fa3, 0x5d9b0557, 0x8fc944b3, 0xcf1ccf0e, 0x746cd581},
	{0xf7efc89d, 0x5dba5781, 0x04016ce5, 0xad659c05, 0x0306194f, 0x666d1836, 0x24aa230a, 0x8b264ae7},
	{0x858075d5, 0x36d79cce, 0xe571f7d7, 0x204b1f67, 0x35870c6a, 0x57e9e923, 0x14bcb808, 0x7cde72ce},
	{0x6c68e9be, 0x5ec41e22, 0xc825b7c7, 0xaffb4363, 0xf5df3999, 0x0fc688f1, 0xb07224cc, 0x03e86cea},
}

// constants holds two words for each step of each lane. They come from a shift register whose
// halves change places after every shift.
var constants = func() (list [spec.Steps][spec.Lanes][2]uint32) {
	const feedback = 0xc4d6496c55c61c8d
	seeds := [spec.Lanes]uint64{0x181cca53380cde06, 0x5b6f0876f16f8594, 0x7e106ce938979cb0, 0xbb62f36492e93c29, 0x9a025047cff2a940}
	for j, register := range seeds {
		for i := range 2 * spec.Steps {
			register = bits.RotateLeft64(register<<1^register>>63*feedback, 32)
			list[i/2][j][i%2] = uint32(register)
		}
	}
	return list
}()

func table() (list []uint32) {
	for _, lane := range initial {
		list = append(list, lane[:]...)
	}
	for _, step := range constants {
		for _, pair := range step {
			list = append(list, pair[:]...)
		}
	}
	return list
}

func hash(message []byte) chain.Value {
	var m [16]uint32
	words.Read32(binary.BigEndian, m[:], message)
	s := initial
	for _, block := range []lane{lane(m[:8]), lane(m[8:]), {1 << 31}} {
		s.round(block)
	}
	// Each half of the digest follows a round without a message.
	var digest [16]uint32
	for half := range 2 {
		s.round(lane{})
		for j := range s {
			words.Xor(digest[8*half:], s[j][:])
		}
	}
	return words.Value32(binary.BigEndian, digest[:])
}

func (a lane) plus(b lane) lane {
	words.Xor(a[:], b[:])
	return a
}

// doubled multiplies by x, modulo x^8 + x^4 + x^3 + x + 1.
func (a lane) doubled() lane {
	top := a[7]
	return lane{top, a[0] ^ top, a[1], a[2] ^ top, a[3] ^ top, a[4], a[5], a[6]}
}

func (s *state) round(m lane) {
	sum := s[0].plus(s[1]).plus(s[2]).plus(s[3]).plus(s[4]).doubled()
	var mixed state
	for j := range s {
		mixed[j] = s[j].plus(sum).doubled().plus(s[(j+1)%spec.Lanes].plus(sum))
	}
	for j := range s {
		s[j] = mixed[j].doubled().plus(mixed[(j+spec.Lanes-1)%spec.Lanes]).plus(m)
		m = m.doubled()
		s[j].permute(j)
	}
}

func (a *lane) permute(j int) {
	for i := 4; i < 8; i++ {
		a[i] = bits.RotateLeft32(a[i], j)
	}
	for step := range spec.Steps {
		a[0], a[1], a[2], a[3] = substitute(a[0], a[1], a[2], a[3])
		a[5], a[6], a[7], a[4] = substitute(a[5], a[6], a[7], a[4])
		for i := range 4 {
			u, v := a[i], a[i+4]^a[i]
			u = bits.RotateLeft32(u, 2) ^ v
			v = bits.RotateLeft32(v, 14) ^ u
			a[i], a[i+4] = bits.RotateLeft32(u, 10)^v, bits.RotateLeft32(v, 1)
		}
		a[0] ^= constants[step][j][0]
		a[4] ^= constants[step][j][1]
	}
}

// substitute is the S-box 13 14 0 1 5 10 7 6 11 3 9 12 15 8 2 4 as polynomials, lowest bit first.
func substitute(a, b, c, d uint32) (_, _, _, _ uint32) {
	common := b&c ^ b&d ^ a&b&d
	return ^(a ^ b ^ a&d ^ a&c&d ^ common),
		a ^ d ^ a&b ^ a&d ^ a&c&d ^ common,
		^(b ^ d ^ a&c ^ c&d ^ a&b&c ^ common),
		^(b ^ c ^ a&c ^ a&d ^ c&d ^ a&b&c ^ common)
}
