// Package whirlpool is Whirlpool, in its final version of 2003.
package whirlpool

import (
	"embed"
	"encoding/binary"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/gf256"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/chain/stages/whirlpool/internal/spec"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include whirlpool.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{
	Name: "whirlpool", Hash: hash, Source: gpu.Source{Files: files, Main: "whirlpool.cl"}, Table: table,
	Routines: routines,
}

func table() []uint32 {
	multiples := gf256.Table[uint32](spec.Field, &spec.SBox, 1, 0, 4, 0)
	var keys, constants []uint64
	for i := range spec.Rounds {
		key, constant := spec.Columns(spec.FirstKeys[i+1]), spec.Columns(spec.RoundConstant(i))
		keys, constants = append(keys, key[:]...), append(constants, constant[:]...)
	}
	return append(multiples[:], words.Table64(keys, constants)...)
}

func hash(message []byte) chain.Value {
	var m spec.State
	words.Read64(binary.LittleEndian, m[:], message)
	h := compress(spec.FirstKeys, m)
	h = compress(spec.Schedule(h), spec.Padding)
	return words.Value64(binary.LittleEndian, h[:])
}

// compress encrypts the block, and adds both it and the chaining value.
func compress(keys *[spec.Rounds + 1]spec.State, m spec.State) spec.State {
	words.Xor(m[:], keys[0][:])
	s := m
	for _, key := range keys[1:] {
		s = spec.Round(&s, key)
	}
	words.Xor(s[:], m[:])
	return s
}
