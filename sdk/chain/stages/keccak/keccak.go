// Package keccak is Keccak-512 as it was submitted, which pads differently from SHA-3.
package keccak

import (
	"embed"

	"golang.org/x/crypto/sha3"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include keccak.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{Name: "keccak512", Hash: hash, Source: gpu.Source{Files: files, Main: "keccak.cl"}, Routines: routines}

func hash(message []byte) chain.Value {
	sponge := sha3.NewLegacyKeccak512()
	sponge.Write(message)
	return chain.Value(sponge.Sum(nil))
}
