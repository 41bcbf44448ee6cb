// This program generates the vector code of SHAvite-3-512. A vector has a block for each hash.
package main

import (
	. "github.com/mmcloughlin/avo/build"

	"github.com/adit-miner/adit/sdk/chain/stages/internal/aes"
	"github.com/adit-miner/adit/sdk/chain/stages/shavite/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

const (
	// sets is the number of vectors of hashes in flight. Each key waits for the one before it.
	sets = 2
	// roundKeys is the number of blocks that key a round.
	roundKeys = 8
)

func main() {
	stage.Generate(func(isa vec.ISA) {
		stage.Hash(isa, sets*isa.Size()/vec.BlockSize, hashSets, "VAES")
		if isa == vec.AVX2 {
			// Nearly all the work is AES, which without VAES takes one block at a time.
			stage.Hash(isa, sets, func(f *vec.Func, values stage.Values) {
				f.Narrow()
				hashSets(f, values)
			}, "AESNI")
		}
	})
}

func hashSets(f *vec.Func, values stage.Values) {
	f.Interleave(sets, func(set int) { hash(f, values.From(set*f.Blocks())) })
}

func hash(f *vec.Func, values stage.Values) {
	keys := f.LoadBlocks(values.At(0), 4, stage.ValueSize)
	initial := make([]*vec.Word, 4)
	for i := range initial {
		initial[i] = f.Pattern(spec.Initial[4*i:][:4])
		keys = append(keys, f.Pattern(spec.Padding[4*i:][:4]))
	}
	p := initial
	for round := range spec.Rounds {
		for len(keys) < (round+1)*roundKeys {
			keys = append(keys, nextKey(f, keys))
		}
		key := keys[round*roundKeys:]
		p = []*vec.Word{p[3], encrypt(f, p[1], key[:4], p[0]), p[1], encrypt(f, p[3], key[4:], p[2])}
	}
	f.StoreBlocks(values.At(0), vec.Zip(p, initial, f.Xor), stage.ValueSize)
}

// encrypt adds its result to another block, which takes the place of the last round's key.
func encrypt(f *vec.Func, x *vec.Word, keys []*vec.Word, plus *vec.Word) *vec.Word {
	x = f.Xor(x, keys[0])
	for _, key := range keys[1:] {
		x = f.AESRound(x, key)
	}
	return f.AESRound(x, plus)
}

func nextKey(f *vec.Func, keys []*vec.Word) *vec.Word {
	i := len(keys)
	old := keys[i-roundKeys]
	if i/roundKeys%2 == 0 {
		return f.Xor(old, f.Binary(vec.WithImmediate(VPALIGNR, 4), keys[i-1], keys[i-2]))
	}
	key := f.AESRound(f.Immediate(VPSHUFD, old, 0b00_11_10_01), keys[i-1])
	if counter := spec.Counter(4 * i); counter != (aes.Block{}) {
		key = f.Xor(key, f.Pattern(counter))
	}
	return key
}
