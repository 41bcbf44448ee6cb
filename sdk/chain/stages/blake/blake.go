// Package blake is BLAKE-512, in the final version of the SHA-3 competition.
package blake

import (
	"embed"
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/blake/internal/spec"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include blake.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Head hashes the header, and so begins a chain.
var Head = chain.Head{Name: "blake512", Hash: hash, Source: gpu.Source{Files: files, Main: "blake.cl"}, Table: table, Routines: routines}

func table() []uint32 { return words.Table64(spec.Initial[:], spec.Pi[:]) }

func hash(header []byte) chain.Value {
	m, v := spec.Padding, spec.Start()
	words.Read64(binary.BigEndian, m[:], header)
	for round := range spec.Rounds {
		for step := range 8 {
			a, b, c, d := spec.Words(step)
			for half, turns := range &spec.Turns {
				word, mask := spec.Input(round, step, half)
				v[a] += v[b] + (m[word] ^ mask)
				v[d] = bits.RotateLeft64(v[d]^v[a], -turns[0])
				v[c] += v[d]
				v[b] = bits.RotateLeft64(v[b]^v[c], -turns[1])
			}
		}
	}
	words.Xor(v[:], v[8:])
	words.Xor(v[:], spec.Initial[:])
	return words.Value64(binary.BigEndian, v[:])
}
