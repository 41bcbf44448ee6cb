package stage

import (
	"encoding/binary"

	"github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// HashWithAES generates routines for the whole batch, of a body that uses vec's AES and field
// arithmetic. There is one for each set of extensions that processors have for those.
func HashWithAES(isa vec.ISA, body func(f *vec.Func, batch Values)) {
	Hash(isa, BatchSize, body, "VAES", "GFNI")
	if isa == vec.AVX2 {
		Hash(isa, BatchSize, body, "VAES")
		Hash(isa, BatchSize, body, "AESNI")
	}
}

// Groups divides a whole batch among vectors, and keeps each group's state on the stack. A round
// that goes through all groups before the next begins is short, and never waits for a result.
type Groups struct {
	f              *vec.Func
	values         Values
	states         operand.Mem
	width, vectors int
}

// NewGroups makes groups of width values, each with a state of some vectors.
func NewGroups(f *vec.Func, batch Values, width, vectors int) Groups {
	return Groups{f: f, values: batch, states: f.Local(BatchSize / width * vectors), width: width, vectors: vectors}
}

// Each loops over the groups' values and states.
func (g Groups) Each(body func(values Values, state operand.Mem)) {
	values := g.f.Cursor(g.values.At(0))
	g.EachState(func(state operand.Mem) {
		body(Values(values), state)
		g.f.Advance(values, g.width*ValueSize)
	})
}

// EachState loops over the groups' states.
func (g Groups) EachState(body func(state operand.Mem)) {
	state := g.f.Cursor(g.states)
	g.f.Repeat(BatchSize/g.width, func() {
		body(state)
		g.f.Advance(state, g.vectors*g.f.Size())
	})
}

// Rounds runs a round on every group's state for each element of constants, and hands it the
// element's address.
func Rounds[T any](g Groups, constants []T, round func(state, constant operand.Mem)) {
	constant := g.f.Cursor(vec.Table(constants))
	g.f.Repeat(len(constants), func() {
		g.EachState(func(state operand.Mem) { round(state, constant) })
		g.f.Advance(constant, binary.Size(constants[0]))
	})
}
