// Package stage generates the routines of a chain.Stage, and the Go that lists them.
package stage

import (
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// These are chain.ValueSize and chain.BatchSize.
const (
	ValueSize = 64
	BatchSize = 32
)

// Values is the address of some consecutive values of the batch.
type Values operand.Mem

// At returns the address of one value.
func (v Values) At(index int) operand.Mem { return operand.Mem(v).Offset(index * ValueSize) }

// From returns the values from an index on.
func (v Values) From(index int) Values { return Values(v.At(index)) }

// Hash generates a routine that walks the batch, and has the body hash width values at a time in
// place. needs names the extensions that it uses beyond the instruction set, as package cpuid does.
// Of the routines for one instruction set, the first that the processor can run is used.
func Hash(isa vec.ISA, width int, body func(f *vec.Func, values Values), needs ...string) {
	f := newRoutine(isa, "Hash", "(values *[32][64]byte)", needs)
	walk(f, width, func(values Values) { body(f, values) })
}

// Start generates the routine of a chain.Head. The body is given the address of the header, and
// that of the first nonce of its width values.
func Start(isa vec.ISA, width int, body func(f *vec.Func, values Values, header, first operand.Mem)) {
	f := newRoutine(isa, "Start", "(values *[32][64]byte, header *[80]byte, first uint32)", nil)
	header, first := operand.Mem{Base: vec.Param("header")}, f.Param32("first")
	walk(f, width, func(values Values) {
		body(f, values, header, first)
		f.Do(func() { build.ADDL(operand.U8(width), first) })
	})
}

func newRoutine(isa vec.ISA, field, parameters string, needs []string) *vec.Func {
	name := strings.ToLower(field) + "Batch" + strings.Join(needs, "")
	routines[isa] = append(routines[isa], routine{
		Name:  strings.ToLower(strings.Join(slices.Concat([]string{isa.Name}, needs), "+")),
		Level: isa.Name, Needs: needs, Field: field, Function: name + isa.Name, Parameters: parameters,
	})
	f := vec.NewFunc(isa, name, "func"+parameters, "is a chain.Routine.")
	f.Extensions = needs
	return f
}

func walk(f *vec.Func, width int, body func(Values)) {
	values := Values{Base: vec.Param("values")}
	f.Repeat(BatchSize/width, func() {
		body(values)
		f.Advance(values.At(0), width*ValueSize)
	})
	f.End()
}

// Load32 reads a value for each 32-bit lane, as sixteen little-endian words.
func Load32(f *vec.Func, values Values) []*vec.Word { return f.LoadRows(ValueSize/4, values.At) }

// Store32 is the inverse of [Load32]. It fills up a shorter digest with zeros, as chain.Widen does.
func Store32(f *vec.Func, values Values, words []*vec.Word) {
	f.StoreRows(slices.Concat(words, f.Consts(make([]uint32, ValueSize/4-len(words))...)), values.At)
}

// Load64 reads a value for each 64-bit lane, as eight little-endian words.
func Load64(f *vec.Func, values Values) (words []*vec.Word) {
	for square := range ValueSize / f.Size() {
		rows := make([]*vec.Word, f.Lanes64())
		for lane := range rows {
			rows[lane] = f.Fetch(func() operand.Mem { return f.At(values.At(lane), square) })
		}
		words = append(words, f.Transpose64(rows)...)
	}
	return words
}

// Store64 is the inverse of [Load64].
func Store64(f *vec.Func, values Values, words []*vec.Word) {
	for square := range ValueSize / f.Size() {
		for lane, row := range f.Transpose64(words[square*f.Lanes64():][:f.Lanes64()]) {
			f.Store(f.At(values.At(lane), square), row)
		}
	}
}
