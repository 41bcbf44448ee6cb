// Package skein is Skein-512-512, version 1.3.
package skein

import (
	"embed"
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include skein.cl

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{Name: "skein512", Hash: hash, Source: gpu.Source{Files: files, Main: "skein.cl"}, Table: table}

type block = [8]uint64

// The types of block.
const (
	configurationBlock = 4
	messageBlock       = 48
	outputBlock        = 63
)

const rounds = 72

var turns = [8][4]int{
	{46, 36, 19, 37}, {33, 27, 14, 42}, {17, 49, 36, 39}, {44, 9, 54, 56},
	{39, 30, 34, 24}, {13, 50, 10, 17}, {25, 29, 39, 43}, {8, 35, 56, 22},
}

// initial is the state after the configuration: "SHA3", version 1, and the digest's size.
var initial = absorb(block{}, block{1<<32 | 0x33414853, 512}, configurationBlock, 32)

func table() []uint32 { return words.Table64(initial[:]) }

func hash(message []byte) chain.Value {
	var m block
	words.Read64(binary.LittleEndian, m[:], message)
	h := absorb(absorb(initial, m, messageBlock, 64), block{}, outputBlock, 8)
	return words.Value64(binary.LittleEndian, h[:])
}

// absorb is UBI for an input of one block.
func absorb(h, m block, blockType, length uint64) block {
	const firstAndFinal = 3 << 62
	h = threefish(h, length, firstAndFinal|blockType<<56, m)
	words.Xor(h[:], m[:])
	return h
}

func threefish(key block, tweakLow, tweakHigh uint64, x block) block {
	tweaks := [3]uint64{tweakLow, tweakHigh, tweakLow ^ tweakHigh}
	keys := [9]uint64{8: 0x1bd11bdaa9fc1a22}
	for i, word := range key {
		keys[i] = word
		keys[8] ^= word
	}
	addSubkey := func(n int) {
		for i := range x {
			x[i] += keys[(n+i)%9]
		}
		x[5] += tweaks[n%3]
		x[6] += tweaks[(n+1)%3]
		x[7] += uint64(n)
	}
	for round := range rounds {
		if round%4 == 0 {
			addSubkey(round / 4)
		}
		for i, turn := range &turns[round%8] {
			x[2*i] += x[2*i+1]
			x[2*i+1] = bits.RotateLeft64(x[2*i+1], turn) ^ x[2*i]
		}
		x[0], x[2], x[3], x[4], x[6], x[7] = x[2], x[4], x[7], x[6], x[0], x[3]
	}
	addSubkey(rounds / 4)
	return x
}
