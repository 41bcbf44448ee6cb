// Package spec holds the first state of Shabal-512, and the compression from which it comes, for
// the reference and the generator.
package spec

import "math/bits"

// Block is a message block, or a third of the state.
type Block = [16]uint32

// State is what one block hands to the next.
type State struct {
	A    [12]uint32
	B, C Block
}

// Initial is the state after two blocks, numbered -1 and 0, that count up from the digest's size.
var Initial = func() (s State) {
	for number := int64(-1); number <= 0; number++ {
		var m Block
		for i := range m {
			m[i] = uint32(512 + 16*int(number+1) + i)
		}
		s.Absorb(&m, number)
	}
	return s
}()

// Absorb takes in a block, and swaps B with C.
func (s *State) Absorb(m *Block, number int64) {
	a, b, c := &s.A, &s.B, &s.C
	a[0] ^= uint32(number)
	a[1] ^= uint32(number >> 32)
	for i := range b {
		b[i] = bits.RotateLeft32(b[i]+m[i], 17)
	}
	for i := range uint(48) {
		a[i%12] = 3*(a[i%12]^5*bits.RotateLeft32(a[(i+11)%12], 15)^c[(8-i)%16]) ^
			b[(i+13)%16] ^ b[(i+9)%16]&^b[(i+6)%16] ^ m[i%16]
		b[i%16] = ^bits.RotateLeft32(b[i%16], 1) ^ a[i%12]
	}
	for i := range 36 {
		a[i%12] += c[(i+3)%16]
	}
	for i := range b {
		b[i], c[i] = c[i]-m[i], b[i]
	}
}
