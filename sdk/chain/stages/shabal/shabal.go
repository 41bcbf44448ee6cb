// Package shabal is Shabal-512.
package shabal

import (
	"embed"
	"encoding/binary"
	"slices"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/chain/stages/shabal/internal/spec"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include shabal.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{Name: "shabal512", Hash: hash, Source: gpu.Source{Files: files, Main: "shabal.cl"}, Table: table, Routines: routines}

func table() []uint32 { return slices.Concat(spec.Initial.A[:], spec.Initial.B[:], spec.Initial.C[:]) }

func hash(message []byte) chain.Value {
	var m spec.Block
	words.Read32(binary.LittleEndian, m[:], message)
	s := spec.Initial
	s.Absorb(&m, 1)
	// The last block is taken three more times, under the same number.
	for range 4 {
		s.Absorb(&spec.Block{0x80}, 2)
	}
	return words.Value32(binary.LittleEndian, s.C[:])
}
