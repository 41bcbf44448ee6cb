// Package jh is JH-512, in the final version of the SHA-3 competition, with 42 rounds.
package jh

import (
	"embed"
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/chain/stages/jh/internal/spec"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include jh.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{
	Name: "jh512", Hash: hash, Source: gpu.Source{Files: files, Main: "jh.cl"},
	Table: table, Routines: routines,
}

// state is bitsliced: eight planes of two words. The even planes hold the even 4-bit elements, top
// bit first, and the odd planes the odd ones.
type state = [16]uint64

var (
	constants = slicedConstants()
	// initial comes of a state that begins with the digest's size, and a block of zeros.
	initial = compress(state{bits.ReverseBytes64(512 << 48)}, [8]uint64{})
)

func table() []uint32 {
	list := words.Table64(initial[:])
	for _, constant := range &constants {
		list = append(list, words.Table64(constant[:])...)
	}
	return list
}

func hash(message []byte) chain.Value {
	var m [8]uint64
	words.Read64(binary.LittleEndian, m[:], message)
	h := compress(compress(initial, m), [8]uint64{0: 0x80, 7: bits.ReverseBytes64(512)})
	return words.Value64(binary.LittleEndian, h[8:])
}

func compress(s state, m [8]uint64) state {
	words.Xor(s[:], m[:])
	for round, constant := range &constants {
		for i := range 2 {
			a0, a1, a2, a3 := substitute(s[i], s[4+i], s[8+i], s[12+i], constant[i])
			b0, b1, b2, b3 := substitute(s[2+i], s[6+i], s[10+i], s[14+i], constant[2+i])
			// L adds twice each element of a pair to the other.
			b0, b1, b2, b3 = b0^a1, b1^a2, b2^a3^a0, b3^a0
			s[i], s[4+i], s[8+i], s[12+i] = a0^b1, a1^b2, a2^b3^b0, a3^b0
			s[2+i], s[6+i], s[10+i], s[14+i] = b0, b1, b2, b3
		}
		for odd := 2; odd < len(s); odd += 4 {
			s[odd], s[odd+1] = exchange(s[odd], s[odd+1], round%spec.Levels)
		}
	}
	words.Xor(s[8:], m[:])
	return s
}

// substitute applies the S-box that each bit of choice selects.
func substitute(x0, x1, x2, x3, choice uint64) (_, _, _, _ uint64) {
	x3 = ^x3
	x0 ^= choice &^ x2
	carry := choice ^ x0&x1
	x0 ^= x2 & x3
	x3 ^= x2 &^ x1
	x1 ^= x0 & x2
	x2 ^= x0 &^ x3
	x0 ^= x1 | x3
	x3 ^= x1 & x2
	return x0, x1 ^ carry&x0, x2 ^ carry, x3
}

// exchange swaps a plane's neighbouring runs of 2^level bits. Done to the odd planes, it brings
// together the elements that the specification's permutation would.
func exchange(low, high uint64, level int) (_, _ uint64) {
	if level == len(spec.RunMasks) {
		return high, low
	}
	mask, run := spec.RunMasks[level], uint(1)<<level
	return low&mask<<run | low>>run&mask, high&mask<<run | high>>run&mask
}
