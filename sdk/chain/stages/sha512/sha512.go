// Package sha512 is SHA-512, as in FIPS 180-4.
package sha512

import (
	"crypto/sha512"
	"embed"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/irrational"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include sha512.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{Name: "sha512", Hash: hash, Source: gpu.Source{Files: files, Main: "sha512.cl"}, Table: table, Routines: routines}

func table() []uint32 {
	return words.Table64(irrational.PrimeRoots(2, 8), irrational.PrimeRoots(3, 80))
}

func hash(message []byte) chain.Value { return sha512.Sum512(message) }
