package pluck

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"

	"golang.org/x/crypto/salsa20/salsa" //nolint:staticcheck // Pluck needs the bare core, which only this package exports.

	"github.com/adit-miner/adit/plugins/pluck/internal/layout"
)

// Sum returns the Pluck digest of a header.
func Sum(header []byte) [32]byte {
	m := make([]byte, layout.MemorySize)
	seed := sha256.Sum256(header)
	copy(m, seed[:])
	// The last 32 bytes are never written.
	for i := 64; i < layout.MemorySize-32; i += 32 {
		var joint [64]byte
		copy(joint[:], m[i-32:i])
		r := random(m, i, i-64)
		for k := range 8 {
			from := r[k] % uint32(i-36)
			copy(joint[32+4*k:], m[from:from+4])
		}
		digest := sha256.Sum256(joint[:])
		copy(m[i:], digest[:])

		// The order matters: a copy can overwrite the source of a later one.
		for k, word := range random(m, i, i-32) {
			to := word % uint32(i-4)
			copy(m[to:to+4], m[i-4+2*k:])
		}
	}
	return [32]byte(m)
}

// random returns the words that round i draws from the 64 bytes at p.
func random(m []byte, i, p int) (words [16]uint32) {
	block := [64]byte(m[p:])
	if i > 128 {
		subtle.XORBytes(block[:], block[:], m[i-128:])
	}
	salsa.Core208(&block, &block)
	for k := range words {
		words[k] = binary.LittleEndian.Uint32(block[4*k:])
	}
	return words
}
