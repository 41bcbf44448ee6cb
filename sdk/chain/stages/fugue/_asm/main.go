// This program generates the vector code of Fugue-512. A vector of 256 bits has one byte of each
// hash in the batch, so that the rows and columns move by address alone.
package main

import (
	"encoding/binary"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/fugue/internal/spec"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/aes"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

const (
	rows         = 4
	columnSize   = rows * stage.BatchSize
	messageWords = stage.ValueSize / rows
	paddedWords  = messageWords + len(spec.Padding)
	// A square is a block of each value, or four columns.
	squares = stage.ValueSize / vec.BlockSize
	// stride is from a vector's first block of values to its second.
	stride = vec.BlockSize * stage.ValueSize
)

func main() {
	stage.Generate(func(isa vec.ISA) { stage.HashWithAES(isa, hash) })
}

func hash(f *vec.Func, batch stage.Values) {
	f.TwoBlocks()
	message := f.Local((paddedWords + spec.Columns) * columnSize / f.Size())
	eachSquare(f, batch, message, func(values stage.Values, square operand.Mem) {
		var blocks []*vec.Word
		for i := range vec.BlockSize {
			blocks = append(blocks, f.LoadBlocks(values.At(i), 1, stride)...)
		}
		store(f, square, f.Riffle(blocks, 4))
	})
	fill(f, message.Offset(messageWords*columnSize), slices.Concat(spec.Padding[:], spec.Initial[:]))
	s := newRing(f, message.Offset(paddedWords*columnSize))

	word := f.Cursor(message)
	f.Repeat(paddedWords, func() {
		s.add(22, s.get(0))
		m := fetch(f, word, rows)
		s.set(0, m)
		s.add(8, m)
		s.add(1, s.get(24))
		s.add(4, s.get(27))
		s.add(7, s.get(30))
		f.Repeat(spec.WordSubrounds, s.subround)
		f.Advance(word, columnSize)
	})
	f.Repeat(spec.FinalSubrounds, s.subround)
	steps := vec.Table(spec.ClosingSteps)
	f.Repeat(spec.ClosingRounds, func() {
		step := f.Cursor(steps)
		f.Repeat(len(spec.ClosingSteps), func() {
			s.spread(step)
			s.turn(step.Offset(binary.Size(spec.ClosingSteps[0].Targets)))
			s.superMix([4]column{s.get(0), s.get(1), s.get(2), s.get(3)})
			f.Advance(step, binary.Size(spec.ClosingSteps[0]))
		})
	})
	s.spread(steps)

	for i := range messageWords {
		store(f, message.Offset(i*columnSize), s.get([...]int{1, 9, 18, 27}[i/4]+i%4))
	}
	eachSquare(f, batch, message, func(values stage.Values, square operand.Mem) {
		for i, blocks := range f.Riffle(fetch(f, square, vec.BlockSize), 4) {
			f.StoreBlocks(values.At(i), []*vec.Word{blocks}, stride)
		}
	})
}

func eachSquare(f *vec.Func, batch stage.Values, columns operand.Mem, body func(stage.Values, operand.Mem)) {
	values, square := f.Cursor(batch.At(0)), f.Cursor(columns)
	f.Repeat(squares, func() {
		body(stage.Values(values), square)
		f.Advance(values, vec.BlockSize)
		f.Advance(square, vec.BlockSize*stage.BatchSize)
	})
}

// fill gives every hash the same columns.
func fill(f *vec.Func, start operand.Mem, columns []uint32) {
	from, to := f.Cursor(vec.Table(columns)), f.Cursor(start)
	f.Repeat(len(columns), func() {
		word, bytes := f.Broadcast(from), make(column, rows)
		for row := range bytes {
			bytes[row] = f.Binary(build.VPSHUFB, word, f.Byte(byte(row)))
		}
		store(f, to, bytes)
		f.Advance(from, rows)
		f.Advance(to, columnSize)
	})
}

func (s ring) subround() {
	s.turn(operand.U8(3))
	var front [4]column
	for i := range 3 {
		addend := s.get(4 + i)
		front[i] = vec.Zip(s.get(i), addend, s.f.Xor)
		s.add(spec.Columns/2+i, addend)
	}
	front[3] = s.get(3)
	s.superMix(front)
}

// spread takes the address of a closing step.
func (s ring) spread(step operand.Mem) {
	first := s.get(0)
	for i := range spec.ClosingSteps[0].Targets {
		s.from(step.Offset(8*i)).add(0, first)
	}
}

// superMix sets the first four columns. The reference explains it.
func (s ring) superMix(front [4]column) {
	f := s.f
	var offDiagonal [rows][]*vec.Word
	for i, c := range front {
		for row := range c {
			c[row] = f.SubBytes(c[row], 0, 0)
			if row != i {
				offDiagonal[row] = append(offDiagonal[row], c[row])
			}
		}
	}
	sums := make(column, rows)
	for row := range sums {
		sums[row] = f.Xor(offDiagonal[row]...)
	}
	for i := range front {
		address := s.address(i)
		for row := range rows {
			terms := vec.Terms{spec.Factors[i]: {sums[row]}}
			for below, factor := range spec.Factors {
				terms[factor] = append(terms[factor], front[(i+row)%4][(row+rows-below)%rows])
			}
			f.Store(address.Offset(row*stage.BatchSize), f.Combine(byte(aes.Field), terms))
		}
	}
}
