// Package simd is SIMD-512, version 1.1.
package simd

import (
	"embed"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/chain/stages/simd/internal/spec"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include simd.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{
	Name: "simd512", Hash: hash, Source: gpu.Source{Files: files, Main: "simd.cl"},
	Table: table, Routines: routines,
}

// row is one register of each of the eight Feistel ladders.
type row = [8]uint32

// state is the registers A, B, C and D.
type state [4]row

// block is a padded message block, with its expansion: a row for each step.
type block struct {
	words    [32]uint32
	expanded [32]row
}

var (
	initial = state{}.compress(newBlock([]byte("SIMD-512 v1.1"), false))
	// lengthBlock ends every message of 512 bits.
	lengthBlock = newBlock(binary.LittleEndian.AppendUint32(nil, 512), true)
	lengthRows  = lengthBlock.expanded
)

func table() (list []uint32) {
	for _, row := range slices.Concat(initial[:], lengthRows[:]) {
		list = append(list, row[:]...)
	}
	return append(list, transformTable()...)
}

func hash(message []byte) chain.Value {
	s := initial.compress(newBlock(message, false)).compress(lengthBlock)
	return words.Value32(binary.LittleEndian, slices.Concat(s[0][:], s[1][:]))
}

// newBlock takes up to 64 bytes. The rest of the block is zero.
func newBlock(message []byte, final bool) *block {
	var padded chain.Value
	copy(padded[:], message)
	b := &block{expanded: expand(&padded, final)}
	words.Read32(binary.LittleEndian, b.words[:], padded[:])
	return b
}

func (s state) compress(b *block) state {
	old := s
	for i := range s {
		words.Xor(s[i][:], b.words[8*i:][:8])
	}
	for n := range b.expanded {
		s.step(n, &b.expanded[n])
	}
	for i := range old {
		s.step(len(b.expanded)+i, &old[i])
	}
	return s
}

func (s *state) step(n int, input *row) {
	step := spec.StepAt(n)
	var turned, next row
	for j, a := range &s[0] {
		turned[j] = bits.RotateLeft32(a, step.FirstTurn)
	}
	for j := range next {
		a, b, c, d := s[0][j], s[1][j], s[2][j], s[3][j]
		mixed := a&b | c&^a
		if step.Majority {
			mixed = a&b | a&c | b&c
		}
		next[j] = bits.RotateLeft32(d+input[j]+mixed, step.SecondTurn) + turned[j^step.Partner]
	}
	s[0], s[1], s[2], s[3] = next, turned, s[1], s[2]
}
