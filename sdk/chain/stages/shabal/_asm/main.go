// This program generates the vector code of Shabal-512.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/chain/stages/shabal/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// sets of lanes are in flight, since every step waits for the one before.
const sets = 2

func main() { stage.Generate(func(isa vec.ISA) { stage.Hash(isa, sets*isa.Lanes, hash) }) }

// lanes is where one set keeps its state and its message block.
type lanes struct {
	*vec.Func
	a, b, c, m operand.Mem
}

func hash(f *vec.Func, values stage.Values) {
	var all [sets]lanes
	for set := range all {
		l := lanes{f, f.Local(12), f.Local(16), f.Local(16), f.Local(16)}
		f.Store(l.a, f.Consts(spec.Initial.A[:]...)...)
		f.Store(l.b, f.Consts(spec.Initial.B[:]...)...)
		f.Store(l.c, f.Consts(spec.Initial.C[:]...)...)
		f.Store(l.m, stage.Load32(f, values.From(set*f.Lanes))...)
		all[set] = l
	}
	// After the message the last block is taken four times, under the same number.
	numbers := []uint32{1, 2, 2, 2, 2}
	number := f.Cursor(vec.Table(numbers))
	f.Repeat(len(numbers), func() {
		f.Interleave(sets, func(set int) { all[set].begin(f.Broadcast(number)) })
		f.Repeat(3, func() { f.Interleave(sets, func(set int) { all[set].steps() }) })
		f.Interleave(sets, func(set int) { all[set].finish() })
		f.Advance(number, 4)
	})
	for set, l := range all {
		stage.Store32(f, values.From(set*f.Lanes), f.LoadArray(l.c, 16))
	}
}

func (l lanes) begin(number *vec.Word) {
	l.Store(l.a, l.Xor(l.Load(l.a), number))
	for i, m := range l.LoadArray(l.m, 16) {
		l.Store(l.At(l.b, i), l.Rotl(l.Add(l.Load(l.At(l.b, i)), m), 17))
	}
}

// steps is a third of the permutation. It turns A so that the next third too starts at its first word.
func (l lanes) steps() {
	a, b, c, m := l.LoadArray(l.a, 12), l.LoadArray(l.b, 16), l.LoadArray(l.c, 16), l.LoadArray(l.m, 16)
	xorAndNot := func(x, y, z uint32) uint32 { return x ^ y&^z }
	for i := range 16 {
		others := l.Xor(l.Logic(xorAndNot, m[i], b[(i+9)%16], b[(i+6)%16]), b[(i+13)%16])
		turned := l.Rotl(a[i+11], 15)
		mixed := l.Xor(a[i], c[(24-i)%16], l.Add(turned, l.Shl(turned, 2)))
		a = append(a, l.Xor(l.Add(mixed, l.Add(mixed, mixed)), others))
		b[i] = l.Xor(l.Rotl(b[i], 1), l.Const(^uint32(0)), a[i+12])
		l.Store(l.At(l.b, i), b[i])
		if i >= 4 {
			l.Store(l.At(l.a, i-4), a[i+12])
		}
	}
}

// finish also puts the last block in place of the message.
func (l lanes) finish() {
	c := l.LoadArray(l.c, 16)
	for i, a := range l.LoadArray(l.a, 12) {
		l.Store(l.At(l.a, i), l.Add(a, c[(i+3)%16], c[(i+15)%16], c[(i+27)%16]))
	}
	for i, m := range l.LoadArray(l.m, 16) {
		b := l.Load(l.At(l.b, i))
		l.Store(l.At(l.b, i), l.Binary(build.VPSUBD, c[i], m))
		l.Store(l.At(l.c, i), b)
	}
	last := spec.Block{0x80}
	l.Store(l.m, l.Consts(last[:]...)...)
}
