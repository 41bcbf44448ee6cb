package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/hamsi/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

const codewordSize = 4 * halfWords

// expander writes the expansion of each block of the values, a vector for each word.
type expander func(f *vec.Func, values stage.Values, expanded Mem)

// expandByTable sums whole codewords for one value at a time, and transposes the sums.
func expandByTable(f *vec.Func, values stage.Values, expanded Mem) {
	codewords := Mem{Base: GP64()}
	f.Do(func() { MOVQ(vec.Variable("codewords"), codewords.Base) })
	sums := f.Local(halfWords)
	blocks, out := f.Cursor(values.At(0)), f.Cursor(expanded)
	f.Repeat(messageBlocks, func() {
		block, sum := f.Cursor(blocks), f.Cursor(sums)
		f.Repeat(f.Lanes, func() {
			f.Store(sum, sumCodewords(f, codewords, block)...)
			f.Advance(block, stage.ValueSize)
			f.Advance(sum, codewordSize)
		})
		f.Store(out, f.LoadRows(halfWords, func(lane int) Mem { return sums.Offset(lane * codewordSize) })...)
		f.Advance(blocks, blockSize)
		f.Advance(out, halfWords*f.Size())
	})
}

func codeword(codewords Mem, place, value int) Mem {
	return codewords.Offset((16*place + value) * codewordSize)
}

func sumCodewords(f *vec.Func, codewords, block Mem) []*vec.Word {
	sum := f.Consts(make([]uint32, codewordSize/f.Size())...)
	for i := range blockSize {
		// Each index is 16 times its four bits.
		low, high := GP64(), GP64()
		f.Do(func() {
			MOVBLZX(block.Offset(i), high.As32())
			MOVL(high.As32(), low.As32())
			SHLB(U8(4), low.As8())
			ANDL(U32(0xf0), high.As32())
		})
		for part := range sum {
			sum[part] = f.Xor(sum[part],
				f.Load(f.At(codeword(codewords, 2*i, 0).Idx(low, codewordSize/16), part)),
				f.Load(f.At(codeword(codewords, 2*i+1, 0).Idx(high, codewordSize/16), part)))
		}
	}
	return sum
}

// expandByMatrices multiplies each byte of a block by a matrix for each byte of the codeword. A
// matrix serves 64 bits of a vector, so these hold the same byte for eight values: the first half
// of the vector has the four bytes of a word for the first eight values, and the second for the rest.
func expandByMatrices(f *vec.Func, values stage.Values, expanded Mem) {
	var gather [4][64]byte
	var scatter [64]byte
	for place := range scatter {
		lane, part := place/32*8+place%8, place/8%4
		scatter[4*lane+part] = byte(place)
		for i := range gather {
			gather[i][place] = byte(4*lane + i)
		}
	}

	message, matrices := f.Local(16), vec.Table(expansionMatrices())
	f.Store(message, stage.Load32(f, values)...)
	block, out := f.Cursor(message), f.Cursor(expanded)
	f.Repeat(messageBlocks, func() {
		var bytes, products [blockSize]*vec.Word
		for i := range bytes {
			bytes[i] = f.Binary(VPERMB, f.Pattern(gather[i%4]), f.Load(f.At(block, i/4)))
		}
		for word := range halfWords {
			for i := range products {
				products[i] = f.Linear(bytes[i], f.Broadcast256(matrices.Offset(32*(word*blockSize+i))))
			}
			f.Store(f.At(out, word), f.Binary(VPERMB, f.Pattern(scatter), f.Xor(products[:]...)))
		}
		f.Advance(block, blockSize/4*f.Size())
		f.Advance(out, halfWords*f.Size())
	})
}

// expansionMatrices is by word of the codeword, by byte of the block, and by byte of that word.
func expansionMatrices() (matrices [halfWords][blockSize][4]uint64) {
	for word := range matrices {
		for i := range blockSize {
			for part := range 4 {
				matrices[word][i][part] = vec.BitMatrix(func(b byte) byte {
					return byte((spec.Codewords[2*i][b&15][word] ^ spec.Codewords[2*i+1][b>>4][word]) >> (8 * part))
				})
			}
		}
	}
	return matrices
}
