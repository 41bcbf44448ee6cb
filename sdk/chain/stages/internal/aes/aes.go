// Package aes is the round of AES (FIPS 197), which several stages are built on.
package aes

import (
	"math/bits"

	"github.com/adit-miner/adit/sdk/chain/stages/internal/gf256"
)

// Field is x^8 + x^4 + x^3 + x + 1.
const Field gf256.Field = 0x1b

// SBox is inversion in the field, followed by an affine map.
var SBox = func() (sbox [256]byte) {
	const generator, generatorInverse = 0x03, 0xf6
	sbox[0] = 0x63
	x, inverse := byte(1), byte(1)
	for range 255 {
		sbox[x] = 0x63
		for n := range 5 {
			sbox[x] ^= bits.RotateLeft8(inverse, n)
		}
		x, inverse = Field.Multiply(x, generator), Field.Multiply(inverse, generatorInverse)
	}
	return sbox
}()

// Table is SubBytes and MixColumns for a byte of the first row.
var Table = gf256.Table[uint32](Field, &SBox, 2, 1, 1, 3)

// Block is four columns, each with its first row in the lowest byte.
type Block [4]uint32

// Xor returns the sum of two blocks.
func (b Block) Xor(other Block) Block {
	return Block{b[0] ^ other[0], b[1] ^ other[1], b[2] ^ other[2], b[3] ^ other[3]}
}

// Round returns the block after SubBytes, ShiftRows and MixColumns. It adds no key.
func (b Block) Round() Block {
	w, x, y, z := b[0], b[1], b[2], b[3]
	return Block{column(w, x, y, z), column(x, y, z, w), column(y, z, w, x), column(z, w, x, y)}
}

// column mixes the first row of a, the second of b, the third of c and the last of d.
func column(a, b, c, d uint32) uint32 {
	return Table[byte(a)] ^ bits.RotateLeft32(Table[byte(b>>8)], 8) ^
		bits.RotateLeft32(Table[byte(c>>16)], 16) ^ bits.RotateLeft32(Table[d>>24], 24)
}
