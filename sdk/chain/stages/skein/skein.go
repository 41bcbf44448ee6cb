// Package skein is Skein-512-512, version 1.3.
package skein

import (
	"embed"
	"encoding/binary"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/chain/stages/skein/internal/spec"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include skein.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{Name: "skein512", Hash: hash, Source: gpu.Source{Files: files, Main: "skein.cl"}, Table: table, Routines: routines}

func table() []uint32 { return words.Table64(spec.Initial[:]) }

func hash(message []byte) chain.Value {
	var m spec.Block
	words.Read64(binary.LittleEndian, m[:], message)
	h := spec.Absorb(spec.Absorb(spec.Initial, m, spec.Message), spec.Block{}, spec.Output)
	return words.Value64(binary.LittleEndian, h[:])
}
