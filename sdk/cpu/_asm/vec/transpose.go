package vec

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// Transpose takes as many vectors as there are lanes, and swaps lane j of vector i with lane i of
// vector j. It turns a row of words for each hash into a vector for each word, and back.
func (f *Func) Transpose(rows []*Word) []*Word {
	w := slices.Clone(rows)
	// First the 4x4 squares within each 128 bits, then those squares as wholes.
	for i := 0; i < f.Lanes; i += 4 {
		f.mix(w, i, i+1, build.VPUNPCKLDQ, build.VPUNPCKHDQ)
		f.mix(w, i+2, i+3, build.VPUNPCKLDQ, build.VPUNPCKHDQ)
		f.mix(w, i, i+2, build.VPUNPCKLQDQ, build.VPUNPCKHQDQ)
		f.mix(w, i+1, i+3, build.VPUNPCKLQDQ, build.VPUNPCKHQDQ)
		w[i+1], w[i+2] = w[i+2], w[i+1]
	}
	return f.transposeSquares(w)
}

// Transpose64 is [Func.Transpose] for 64-bit lanes.
func (f *Func) Transpose64(rows []*Word) []*Word {
	w := slices.Clone(rows)
	for i := 0; i < len(w); i += 2 {
		f.mix(w, i, i+1, build.VPUNPCKLQDQ, build.VPUNPCKHQDQ)
	}
	return f.transposeSquares(w)
}

// transposeSquares moves the squares that are 128 bits wide, as wholes.
func (f *Func) transposeSquares(w []*Word) []*Word {
	even, odd := WithImmediate(build.VSHUFI32X4, 0b10_00_10_00), WithImmediate(build.VSHUFI32X4, 0b11_01_11_01)
	if f.ISA == AVX2 {
		permute := func(o ...operand.Op) { build.VPERM2I128(o[0], o[1], o[2], o[3]) }
		even, odd = WithImmediate(permute, 0x20), WithImmediate(permute, 0x31)
	}
	side := len(w) / (f.Size() / 16)
	for i := range side {
		f.mix(w, i, i+side, even, odd)
		if f.ISA == AVX512 {
			f.mix(w, i+2*side, i+3*side, even, odd)
			f.mix(w, i, i+2*side, even, odd)
			f.mix(w, i+side, i+3*side, even, odd)
		}
	}
	return w
}

func (f *Func) mix(w []*Word, i, j int, low, high Instruction) {
	w[i], w[j] = f.Binary(low, w[i], w[j]), f.Binary(high, w[i], w[j])
}

// LoadRows reads the same number of consecutive words for each lane, from the address that the
// function gives, and returns a vector for each word. The count is a multiple of the lanes.
func (f *Func) LoadRows(count int, address func(lane int) operand.Mem) []*Word {
	var words []*Word
	for square := range count / f.Lanes {
		rows := make([]*Word, f.Lanes)
		for lane := range rows {
			rows[lane] = f.Fetch(func() operand.Mem { return f.At(address(lane), square) })
		}
		words = append(words, f.Transpose(rows)...)
	}
	return words
}

// StoreRows is the inverse of [Func.LoadRows].
func (f *Func) StoreRows(words []*Word, address func(lane int) operand.Mem) {
	for square := range len(words) / f.Lanes {
		for lane, row := range f.Transpose(words[square*f.Lanes:][:f.Lanes]) {
			f.Store(f.At(address(lane), square), row)
		}
	}
}
