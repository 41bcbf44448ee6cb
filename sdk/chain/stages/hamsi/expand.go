package hamsi

import (
	"github.com/adit-miner/adit/sdk/chain/stages/hamsi/internal/spec"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
)

// codewords is here for the vector code, which finds it by name.
var codewords = spec.Codewords

func expand(block uint64) (m half) {
	for i := range codewords {
		words.Xor(m[:], codewords[i][block>>(4*i)&15][:])
	}
	return m
}

// expansionTable is codewords with each pair of words in a row of its own, which spans the banks
// of shared memory once.
func expansionTable() (table []uint32) {
	for i := range codewords {
		for word := 0; word < 16; word += 2 {
			for _, codeword := range &codewords[i] {
				table = append(table, codeword[word], codeword[word+1])
			}
		}
	}
	return table
}
