package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/adit-miner/adit/sdk/chain/stages/fugue/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// column is a vector for each row.
type column = []*vec.Word

// ring is the state. Its columns stay where they are in memory, and a register says which is first.
type ring struct {
	f       *vec.Func
	columns operand.Mem
	// offsets lists the place of each column, twice over, and first is an index into it.
	offsets operand.Mem
	first   reg.GPVirtual
}

func newRing(f *vec.Func, columns operand.Mem) ring {
	var offsets [2 * spec.Columns]uint16
	for i := range offsets {
		offsets[i] = uint16(i % spec.Columns * columnSize)
	}
	s := ring{f: f, columns: columns, offsets: f.Cursor(vec.Table(offsets)), first: build.GP64()}
	f.Do(func() { build.MOVQ(operand.U32(0), s.first) })
	return s
}

func (s ring) turn(right operand.Op) {
	s.f.Do(func() {
		wrapped := build.GP64()
		build.SUBQ(right, s.first)
		build.LEAQ(operand.Mem{Base: s.first, Disp: spec.Columns}, wrapped)
		build.CMOVQCS(wrapped, s.first)
	})
}

// from returns the ring as it is seen from another column.
func (s ring) from(column operand.Op) ring {
	own, other := s.first, build.GP64()
	s.f.Do(func() {
		build.MOVQ(column, other)
		build.ADDQ(own, other)
	})
	s.first = other
	return s
}

func (s ring) address(i int) operand.Mem {
	offset := build.GP64()
	s.f.Do(func() { build.MOVWQZX(s.offsets.Offset(2*i).Idx(s.first, 2), offset) })
	return s.columns.Idx(offset, 1)
}

func (s ring) get(i int) column { return fetch(s.f, s.address(i), rows) }

func (s ring) set(i int, c column) { store(s.f, s.address(i), c) }

func (s ring) add(i int, c column) {
	address := s.address(i)
	for row, w := range c {
		place := address.Offset(row * stage.BatchSize)
		s.f.Store(place, s.f.Xor(w, s.f.Load(place)))
	}
}

// fetch reads at once, since a later store may reach the same place by another address.
func fetch(f *vec.Func, address operand.Mem, count int) []*vec.Word {
	words := make([]*vec.Word, count)
	for i := range words {
		words[i] = f.Fetch(func() operand.Mem { return address.Offset(i * stage.BatchSize) })
	}
	return words
}

func store(f *vec.Func, address operand.Mem, words []*vec.Word) {
	for i, w := range words {
		f.Store(address.Offset(i*stage.BatchSize), w)
	}
}
