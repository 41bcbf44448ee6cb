// Package chain builds proofs of work that pass a 64-byte value through one hash after another,
// as X11 and its relatives do. From a list of stages it makes the reference, the CPU back end and
// a GPU pipeline of one kernel a stage. The packages under stages hold the common ones.
package chain

import (
	"context"
	"slices"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
	"github.com/adit-miner/adit/sdk/gpu"
)

// ValueSize is the length of a [Value].
const ValueSize = 64

// Value is what one stage hands to the next.
type Value = [ValueSize]byte

// Stage is a hash function from one value to the next.
type Stage struct {
	// Name is also that of the kernel, and so must differ from every other stage's.
	Name string
	// Hash is the reference. The message is a value or, for a [Head], a header.
	Hash func(message []byte) Value
	// Source defines the kernel, with the frame in include/stage.h.
	Source gpu.Source
	// Table returns the constants that the kernel is handed. It may be nil.
	Table func() []uint32
	// Routines is the vector code for the CPU, fastest first. Without any the reference runs there.
	Routines []Routine
}

// Head is a stage that hashes the 80-byte header, and so begins a chain.
type Head Stage

// Widen makes a [Stage.Hash] of a 256-bit hash function. The upper half of the value is zero.
func Widen(hash func(message []byte) [32]byte) func([]byte) Value {
	return func(message []byte) (value Value) {
		digest := hash(message)
		copy(value[:], digest[:])
		return value
	}
}

// Chain is a proof of work whose digest is the first half of its last stage's value.
type Chain struct{ stages []Stage }

// New returns the chain of these stages.
func New(head Head, stages ...Stage) Chain { return Chain{[]Stage{Stage(head)}}.Then(stages...) }

// Then returns a chain that goes on from this one.
func (c Chain) Then(stages ...Stage) Chain { return Chain{slices.Concat(c.stages, stages)} }

// Stages returns the head and then the other stages.
func (c Chain) Stages() []Stage { return slices.Clone(c.stages) }

// Algorithm returns the chain as an algorithm of the header family, on every back end.
func (c Chain) Algorithm(info sdk.Info) sdk.Algorithm {
	info.Family = sdk.Header
	return sdk.Algorithm{Info: info, Reference: reference(c.hash), Backends: c.backends()}
}

func (c Chain) backends() []sdk.Backend {
	return append(gpu.Backends(c.Kernel()), cpu.Vector(c.cpuKernels))
}

func (c Chain) hash(header []byte) (sdk.Output, error) {
	if len(header) != sdk.HeaderSize {
		return sdk.Output{}, sdk.Invalidf("a chain hashes a header of %d bytes, not %d", sdk.HeaderSize, len(header))
	}
	value := c.stages[0].Hash(header)
	for _, stage := range c.stages[1:] {
		value = stage.Hash(value[:])
	}
	return sdk.Output{Digest: sdk.Digest(value[:])}, nil
}

func reference(hash sdk.HashFunc) sdk.Reference {
	return func(context.Context, sdk.Env, sdk.Setup) (sdk.HashFunc, error) { return hash, nil }
}
