package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// These need VAES or, in AVX2, AES-NI. They use GFNI if the function has it.

// AESRound is a round of AES, which ends by adding the key. Without VAES it computes only the first
// block: see [Func.EachBlock].
func (f *Func) AESRound(w, key *Word) *Word { return f.aes(build.VAESENC, w, key) }

func (f *Func) aes(op func(key, block, result operand.Op), w, key *Word) *Word {
	return f.Binary(func(o ...operand.Op) {
		if !f.Has("VAES") {
			o = []operand.Op{firstBlock(o[0]), firstBlock(o[1]), firstBlock(o[2])}
		}
		op(o[0], o[1], o[2])
	}, w, key)
}

// EachBlock applies rounds of AES to a whole word. Their keys must be the same in every block.
func (f *Func) EachBlock(w *Word, rounds func(*Word) *Word) *Word {
	if f.Has("VAES") {
		return rounds(w)
	}
	second := f.Immediate(func(o ...operand.Op) { build.VEXTRACTI128(o[0], o[1], firstBlock(o[2])) }, w, 1)
	join := func(o ...operand.Op) { build.VINSERTI128(operand.U8(1), firstBlock(o[0]), o[1], o[2]) }
	return f.Binary(join, rounds(w), rounds(second))
}

// The affine map with which the S-box of AES ends, as GFNI takes it.
const (
	sboxMatrix   = 0xf1e3c78f1f3e7cf8
	sboxConstant = 0x63
)

// SubBytes applies the S-box of AES and adds a constant. Byte i of a block comes of byte i+turn.
func (f *Func) SubBytes(w *Word, turn int, plus byte) *Word {
	if f.Has("GFNI") {
		if turn != 0 {
			w = f.Binary(WithImmediate(build.VPALIGNR, uint8(turn)), w, w)
		}
		return f.Binary(WithImmediate(build.VGF2P8AFFINEINVQB, sboxConstant^plus), w, f.Const64(sboxMatrix))
	}
	// The last round of AES has no MixColumns, and its ShiftRows takes byte i from 5i.
	var control [BlockSize]byte
	for i := range control {
		control[5*i%BlockSize] = byte((i + turn) % BlockSize)
	}
	return f.EachBlock(f.Binary(build.VPSHUFB, w, f.Pattern(control)), func(block *Word) *Word {
		return f.aes(build.VAESENCLAST, block, f.Byte(plus))
	})
}
