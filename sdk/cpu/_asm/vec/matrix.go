package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// BitMatrix returns the matrix of a function that is linear under XOR, which it asks about single
// bits only. The top byte selects the bits whose sum is the result's lowest.
func BitMatrix(linear func(byte) byte) (matrix uint64) {
	for from := range 8 {
		image := linear(1 << from)
		for to := range 8 {
			matrix |= uint64(image>>to&1) << (8*(7-to) + from)
		}
	}
	return matrix
}

// Linear multiplies each byte by the [BitMatrix] in the same 64-bit lane of matrices. It needs GFNI.
func (f *Func) Linear(w, matrices *Word) *Word {
	return f.Binary(WithImmediate(build.VGF2P8AFFINEQB, 0), w, matrices)
}

// Broadcast256 has in both halves of an AVX-512 vector the 32 bytes at an address, read at this step.
func (f *Func) Broadcast256(address operand.Mem) *Word {
	return f.record(source("", func(result operand.Op) { build.VBROADCASTI64X4(address, result) }))
}
