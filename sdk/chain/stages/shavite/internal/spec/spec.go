// Package spec holds the constants of SHAvite-3-512, for the reference and the generator.
package spec

import "github.com/adit-miner/adit/sdk/chain/stages/internal/aes"

// Rounds is the number of rounds.
const Rounds = 14

// Initial is the first chaining value.
var Initial = [16]uint32{
	0x72fccdd8, 0x79ca4727, 0x128a077b, 0x40d55aec, 0xd1901a06, 0x430ae307, 0xb29f5cd1, 0xdf07fbfc,
	0x8e45d73d, 0x681ab538, 0xbde86578, 0xdd577e47, 0xe275eade, 0x502d9fcd, 0xb9357178, 0x022a4b9a,
}

// Counter returns what is added to the keys from word i on. In four places that is the count of
// message bits, each time in another order, and with the last word inverted.
func Counter(i int) aes.Block {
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

// Padding follows the message. It ends in the message's length, in 16 bytes, and the digest's
// size, in two.
var Padding = [16]uint32{0x80, 11: 512 << 16, 15: 512 << 16}
