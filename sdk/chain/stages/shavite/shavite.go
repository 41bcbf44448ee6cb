// Package shavite is SHAvite-3-512, as its second-round specification has it.
package shavite

import (
	"embed"
	"encoding/binary"
	"slices"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/aes"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include shavite.cl

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{Name: "shavite512", Hash: hash, Source: gpu.Source{Files: files, Main: "shavite.cl"}, Table: table}

const rounds = 14

var initial = [16]uint32{
	0x72fccdd8, 0x79ca4727, 0x128a077b, 0x40d55aec, 0xd1901a06, 0x430ae307, 0xb29f5cd1, 0xdf07fbfc,
	0x8e45d73d, 0x681ab538, 0xbde86578, 0xdd577e47, 0xe275eade, 0x502d9fcd, 0xb9357178, 0x022a4b9a,
}

func table() []uint32 { return slices.Concat(aes.Table[:], initial[:]) }

func hash(message []byte) chain.Value {
	// The padding ends in the message's length, in 16 bytes, and the digest's size, in two.
	keys := [32 * rounds]uint32{16: 0x80, 27: 512 << 16, 31: 512 << 16}
	words.Read32(binary.LittleEndian, keys[:], message)
	expand(&keys)

	var p [4]aes.Block
	for i := range p {
		p[i] = aes.Block(initial[4*i:])
	}
	for key := range slices.Chunk(keys[:], 32) {
		p = [4]aes.Block{p[3], p[0].Xor(encrypt(p[1], key[:16])), p[1], p[2].Xor(encrypt(p[3], key[16:]))}
	}
	h := initial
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
func expand(keys *[32 * rounds]uint32) {
	for i := 32; i < len(keys); i += 4 {
		old := keys[i-32:]
		var key aes.Block
		if i/32%2 == 1 {
			key = aes.Block{old[1], old[2], old[3], old[0]}.Round().Xor(aes.Block(keys[i-4:])).Xor(counter(i))
		} else {
			key = aes.Block(old).Xor(aes.Block(keys[i-7:]))
		}
		copy(keys[i:], key[:])
	}
}

// counter returns what is added to the keys from word i on. In four places that is the count of
// message bits, each time in another order, and with the last word inverted.
func counter(i int) aes.Block {
	const count, ones uint32 = 512, 1<<32 - 1
	switch i {
	case 32:
		return aes.Block{count, 0, 0, ones}
	case 164:
		return aes.Block{0, 0, 0, ^count}
	case 316:
		return aes.Block{0, 0, count, ones}
	case 440:
		return aes.Block{0, count, 0, ones}
	}
	return aes.Block{}
}
