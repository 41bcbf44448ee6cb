// This program generates the vector code of scrypt.
package main

import (
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/adit-miner/adit/plugins/scrypt/internal/layout"
	"github.com/adit-miner/adit/sdk/cpu/_asm/primitive"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

const (
	cacheLine = 64
	halfWords = layout.RowWords / 2
)

func main() {
	vec.Generate(func(isa vec.ISA) {
		sha256Block(isa)
		for _, l := range []loop{
			{name: "fill", begin: set.writeRows, upcoming: set.row, sequential: true},
			{name: "mix", begin: set.xorRows, upcoming: set.lookup},
		} {
			l.solo(isa)
			l.ring(isa)
		}
	})
}

func sha256Block(isa vec.ISA) {
	f := vec.NewFunc(isa, "sha256Block", "func(result, state, block *uint32)", "compresses sixteen vectors into eight.")
	result, state, block := Mem{Base: vec.Param("result")}, Mem{Base: vec.Param("state")}, Mem{Base: vec.Param("block")}
	f.Store(result, primitive.SHA256Block(f, f.LoadArray(state, 8), f.LoadArray(block, 16))...)
	f.End()
}

// loop is one of the two loops of ROMix.
type loop struct {
	name string
	// begin is what a step does before its BlockMix.
	begin func(set)
	// upcoming addresses the row that a lane's next begin will touch.
	upcoming func(s set, lane int) Mem
	// sequential says that this row is known before the BlockMix is done.
	sequential bool
}

func (l loop) solo(isa vec.ISA) {
	f := vec.NewFunc(isa, l.name+"Solo", "func(set *uint32, tables *byte, steps int)", "is a soloFunc.")
	s := set{f, vec.Param("set"), vec.Param("tables")}
	f.Loop(vec.Param("steps"), func() {
		l.begin(s)
		f.Interleave(2, func(strand int) {
			if strand == 0 {
				s.blockMix(0)
				s.blockMix(1)
			} else if l.sequential {
				s.prefetch(l.upcoming)
			}
		})
	})
	f.End()
}

func (l loop) ring(isa vec.ISA) {
	f := vec.NewFunc(isa, l.name+"Ring", "func(ahead, behind *uint32, tables *byte, steps int)", "is a ringFunc.")
	tables := vec.Param("tables")
	ahead, behind := set{f, vec.Param("ahead"), tables}, set{f, vec.Param("behind"), tables}
	// waiting has just finished a step. Its prefetches are spread out, since a burst would stall.
	waiting := set{f, vec.Param("behind"), tables}
	f.Loop(vec.Param("steps"), func() {
		l.begin(ahead)
		f.Interleave(3, func(strand int) {
			switch strand {
			case 0:
				ahead.blockMix(0)
			case 1:
				behind.blockMix(1)
			default:
				waiting.prefetch(l.upcoming)
			}
		})
		f.Do(func() {
			MOVQ(behind.base, waiting.base)
			MOVQ(ahead.base, behind.base)
			ADDQ(ahead.field(unsafe.Offsetof(fields.Next)), ahead.base)
		})
	})
	f.End()
}

// set addresses a layout.Set and its table.
type set struct {
	*vec.Func
	base, tables reg.GPVirtual
}

var fields layout.Set

func (s set) field(offset uintptr) Mem { return Mem{Base: s.base, Disp: int(offset)} }

func (s set) half(half int) Mem { return s.At(s.field(unsafe.Offsetof(fields.X)), half*halfWords) }

// row emits the instructions that find where a lane's next row is written.
func (s set) row(lane int) Mem {
	offset := GP64()
	MOVQ(s.field(unsafe.Offsetof(fields.Row)), offset)
	return Mem{Base: s.tables, Index: offset, Scale: 1, Disp: lane * 4 * layout.RowWords}
}

// lookup emits the instructions that find the row that a lane reads next.
func (s set) lookup(lane int) Mem {
	index := GP64()
	MOVL(s.field(unsafe.Offsetof(fields.Lookup)).Offset(4*lane), index.As32())
	return Mem{Base: s.tables, Index: index, Scale: layout.Unit}
}

// writeRows stores each hash's state as two whole cache lines, which is all that a lookup reads.
func (s set) writeRows() {
	rows := GP64()
	s.Do(func() {
		LEAQ(s.row(0), rows)
		stride := GP64()
		MOVQ(s.field(unsafe.Offsetof(fields.Stride)), stride)
		ADDQ(stride, s.field(unsafe.Offsetof(fields.Row)))
	})
	s.StoreRows(s.LoadArray(s.half(0), layout.RowWords), func(lane int) Mem {
		return Mem{Base: rows, Disp: lane * 4 * layout.RowWords}
	})
}

func (s set) xorRows() {
	for word := 0; word < layout.RowWords; word += s.Lanes {
		x := s.At(s.half(0), word)
		row := s.LoadRows(s.Lanes, func(lane int) Mem { return s.lookup(lane).Offset(4 * word) })
		s.Store(x, vec.Zip(row, s.LoadArray(x, s.Lanes), s.Xor)...)
	}
}

func (s set) prefetch(address func(set, int) Mem) {
	for lane := range s.Lanes {
		var row Mem
		s.Do(func() {
			row = address(s, lane)
			PREFETCHT0(row)
		})
		s.Do(func() { PREFETCHT0(row.Offset(cacheLine)) })
	}
}

// blockMix computes one half of BlockMix in place. The second half also yields the next lookup.
func (s set) blockMix(half int) {
	in := vec.Zip(s.LoadArray(s.half(half), halfWords), s.LoadArray(s.half(1-half), halfWords), s.Xor)
	out := primitive.Salsa208(s.Func, in)
	if half == 1 {
		j := s.And(out[0], s.Load(s.field(unsafe.Offsetof(fields.RowMask))))
		offset := s.Binary(VPMULLD, j, s.Broadcast(s.field(unsafe.Offsetof(fields.StrideUnits))))
		s.Store(s.field(unsafe.Offsetof(fields.Lookup)), s.Add(offset, s.Load(s.field(unsafe.Offsetof(fields.Origin)))))
	}
	s.Store(s.half(half), out...)
}
