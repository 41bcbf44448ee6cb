// Package spec holds the constants of ECHO-512, for the reference and the generator.
package spec

import "github.com/adit-miner/adit/sdk/chain/stages/internal/aes"

const (
	// Rounds is the number of rounds.
	Rounds = 10
	// Length is that of the message in bits, and the first value of the counter that keys AES.
	Length = 512
)

// Padded is the state without the message. Its first half is the initial value, the digest's size
// in each block. The padding ends in that size and the message's length.
var Padded = [16]aes.Block{{512}, {512}, {512}, {512}, {512}, {512}, {512}, {512}, 12: {0x80}, 14: {3: 512 << 16}, 15: {Length}}
