// Package cubehash is CubeHash16/32-512, with 160 initial and 160 final rounds.
package cubehash

import (
	"embed"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/cubehash/internal/spec"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include cubehash.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{
	Name: "cubehash512", Hash: hash, Source: gpu.Source{Files: files, Main: "cubehash.cl"},
	Table: table, Routines: routines,
}

type state [32]uint32

var initial = func() state {
	s := state{chain.ValueSize, spec.BlockSize, spec.RoundsPerBlock}
	s.stir(spec.OuterRounds)
	return s
}()

func table() []uint32 { return initial[:] }

func hash(message []byte) chain.Value {
	m := [24]uint32{16: 0x80}
	words.Read32(binary.LittleEndian, m[:], message)
	s := initial
	for block := range slices.Chunk(m[:], spec.BlockSize/4) {
		words.Xor(s[:], block)
		s.stir(spec.RoundsPerBlock)
	}
	s[31] ^= 1
	s.stir(spec.OuterRounds)
	return words.Value32(binary.LittleEndian, s[:])
}

func (s *state) stir(rounds int) {
	var between state
	for range rounds {
		halfRound(&between, s, 7, 8, 2)
		halfRound(s, &between, 11, 4, 1)
	}
}

// halfRound adds, rotates and xors. On the way, the words of each half of the state change places
// with those whose index differs in one bit.
func halfRound(to, from *state, turn int, lowSwap, highSwap uint) {
	for i := range uint(16) {
		sum := from[16+i] + from[i]
		to[i] = bits.RotateLeft32(from[(i^lowSwap)%16], turn) ^ sum
		to[16+(i^highSwap)%16] = sum
	}
}
