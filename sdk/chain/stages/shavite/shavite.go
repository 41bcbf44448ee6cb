// Package shavite is SHAvite-3-512, as its second-round specification has it.
package shavite

import (
	"embed"
	"encoding/binary"
	"slices"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/aes"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/chain/stages/shavite/internal/spec"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include shavite.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{
	Name: "shavite512", Hash: hash, Source: gpu.Source{Files: files, Main: "shavite.cl"}, Table: table,
	Routines: routines,
}

func table() []uint32 { return slices.Concat(aes.Table[:], spec.Initial[:]) }

func hash(message []byte) chain.Value {
	var keys [32 * spec.Rounds]uint32
	copy(keys[16:], spec.Padding[:])
	words.Read32(binary.LittleEndian, keys[:], message)
	expand(&keys)

	var p [4]aes.Block
	for i := range p {
		p[i] = aes.Block(spec.Initial[4*i:])
	}
	for key := range slices.Chunk(keys[:], 32) {
		p = [4]aes.Block{p[3], p[0].Xor(encrypt(p[1], key[:16])), p[1], p[2].Xor(encrypt(p[3], key[16:]))}
	}
	h := spec.Initial
	for i := range p {
		words.Xor(h[4*i:], p[i][:])
	}
	return words.Value32(binary.LittleEndian, h[:])
}

func encrypt(x aes.Block, keys []uint32) aes.Block {
	for i := range 4 {
		x = x.Xor(aes.Block(keys[4*i:])).Round()
	}
	return x
}

// expand derives the later rounds' keys from the first's: by AES for odd rounds, else linearly.
func expand(keys *[32 * spec.Rounds]uint32) {
	for i := 32; i < len(keys); i += 4 {
		old := keys[i-32:]
		var key aes.Block
		if i/32%2 == 1 {
			key = aes.Block{old[1], old[2], old[3], old[0]}.Round().Xor(aes.Block(keys[i-4:])).Xor(spec.Counter(i))
		} else {
			key = aes.Block(old).Xor(aes.Block(keys[i-7:]))
		}
		copy(keys[i:], key[:])
	}
}
