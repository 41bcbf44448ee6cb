// Package words converts between the stages' bytes and their words.
package words

import (
	"encoding/binary"

	"github.com/adit-miner/adit/sdk/chain"
)

// Read32 fills the first words from all of the bytes.
func Read32(order binary.ByteOrder, words []uint32, bytes []byte) {
	for i := range len(bytes) / 4 {
		words[i] = order.Uint32(bytes[4*i:])
	}
}

// Read64 is [Read32] for 64-bit words.
func Read64(order binary.ByteOrder, words []uint64, bytes []byte) {
	for i := range len(bytes) / 8 {
		words[i] = order.Uint64(bytes[8*i:])
	}
}

// Value32 returns the first sixteen words as a value.
func Value32(order binary.ByteOrder, words []uint32) (value chain.Value) {
	for i, word := range words[:16] {
		order.PutUint32(value[4*i:], word)
	}
	return value
}

// Value64 returns the first eight words as a value.
func Value64(order binary.ByteOrder, words []uint64) (value chain.Value) {
	for i, word := range words[:8] {
		order.PutUint64(value[8*i:], word)
	}
	return value
}

// Table64 lays out lists of 64-bit words, one after another, as a kernel's table.
func Table64(lists ...[]uint64) (table []uint32) {
	for _, list := range lists {
		for _, word := range list {
			table = append(table, uint32(word), uint32(word>>32))
		}
	}
	return table
}

// Xor adds the source to the first words of the destination.
func Xor[W uint32 | uint64](destination, source []W) {
	for i, word := range source {
		destination[i] ^= word
	}
}
