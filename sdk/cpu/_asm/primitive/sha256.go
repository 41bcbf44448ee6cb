package primitive

import (
	"slices"

	"github.com/mmcloughlin/avo/build"

	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// SHA256IV returns the first state of SHA-256.
func SHA256IV(f *vec.Func) []*vec.Word {
	return f.Consts(0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19)
}

var sha256Constants = [64]uint32{
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
	0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
	0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
	0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
	0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
	0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
	0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
}

// SHA256Block compresses sixteen words into a state of eight. The words are big-endian numbers.
func SHA256Block(f *vec.Func, state, block []*vec.Word) []*vec.Word {
	w := slices.Clone(block)
	s := state
	for t, k := range sha256Constants {
		if t >= 16 {
			sigma0 := f.Xor(f.Rotr(w[t-15], 7), f.Rotr(w[t-15], 18), f.Shr(w[t-15], 3))
			sigma1 := f.Xor(f.Rotr(w[t-2], 17), f.Rotr(w[t-2], 19), f.Shr(w[t-2], 10))
			w = append(w, f.Add(sigma1, w[t-7], sigma0, w[t-16]))
		}
		a, e := s[0], s[4]
		// Taking T1 back out of the new e costs an instruction, and shortens the round's chain to three.
		sum1 := f.Xor(f.Rotr(e, 6), f.Rotr(e, 11), f.Rotr(e, 25))
		nextE := f.Add(s[3], s[7], f.Const(k), w[t], sum1, f.Logic(vec.Choose, e, s[5], s[6]))
		partialA := f.Add(f.Binary(build.VPSUBD, nextE, s[3]), f.Logic(vec.Majority, a, s[1], s[2]))
		sum0 := f.Xor(f.Rotr(a, 2), f.Rotr(a, 13), f.Rotr(a, 22))
		s = []*vec.Word{f.Add(partialA, sum0), a, s[1], s[2], nextE, e, s[5], s[6]}
	}
	return vec.Zip(s, state, f.Add)
}

// Pad appends to the last words of a message the padding that SHA-256 and SM3 share, up to a
// whole block. The size is the whole message's, in bytes.
func Pad(f *vec.Func, tail []*vec.Word, size uint32) []*vec.Word {
	padding := make([]uint32, 16-len(tail))
	padding[0], padding[len(padding)-1] = 0x80000000, 8*size
	return slices.Concat(tail, f.Consts(padding...))
}
