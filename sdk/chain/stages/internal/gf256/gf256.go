// Package gf256 is arithmetic in fields of 256 elements.
package gf256

// Field is a field's polynomial, less its term x^8.
type Field byte

// Multiply returns the product of two elements.
func (f Field) Multiply(a, b byte) (product byte) {
	for ; b != 0; b >>= 1 {
		product ^= a * (b & 1)
		a = a<<1 ^ byte(f)*(a>>7)
	}
	return product
}

// Table joins an S-box to a circulant matrix of up to eight rows. Entry x is the matrix's first
// column times sbox[x], with the first row in the lowest byte; the other columns are its rotations.
func Table[W uint32 | uint64](f Field, sbox *[256]byte, column ...byte) (table [256]W) {
	for x, substituted := range sbox {
		for row, factor := range column {
			table[x] |= W(f.Multiply(substituted, factor)) << (8 * row)
		}
	}
	return table
}
