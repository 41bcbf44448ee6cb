package vec

import (
	"bytes"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// Word is a vector of 32-bit words, and the step that computes it. It never changes.
type Word struct {
	instruction
	args []*Word
	kind kind
	// value is a constant's.
	value uint32
	// depth is the length of the longest chain of steps that leads here.
	depth int
	// home is where memory holds the word, if it does.
	home *operand.Mem
	// target is where a store writes.
	target *operand.Mem
	// An effect is a step that has no result and is never dropped.
	effect, branch bool
}

// kind says how often a word is computed.
type kind int

const (
	varying   kind = iota // wherever it is recorded
	invariant             // once a call
	constant              // once a call, and known to the generator
)

type instruction struct {
	// name is equal for instructions that compute the same. It is empty if that is unknown.
	name string
	// emit gets the arguments in registers, except that one from firstInMemory on may be in memory.
	emit          func(result operand.Op, args []operand.Op)
	firstInMemory int
}

// signature finds an invariant word that is already computed.
type signature struct {
	name string
	args [3]*Word
}

// Varies reports whether the word can change within a call.
func (w *Word) Varies() bool { return w.kind == varying }

// apply records an instruction, in the prologue if none of its arguments varies.
func (f *Func) apply(in instruction, args ...*Word) *Word {
	if slices.ContainsFunc(args, (*Word).Varies) {
		return f.record(in, args...)
	}
	key := signature{name: in.name}
	copy(key.args[:], args)
	if f.shared[key] == nil || in.name == "" {
		f.shared[key] = &Word{instruction: in, args: args, kind: invariant}
		f.prologue = append(f.prologue, f.shared[key])
	}
	return f.shared[key]
}

func (f *Func) record(in instruction, args ...*Word) *Word {
	w := &Word{instruction: in, args: args}
	for _, arg := range args {
		w.depth = max(w.depth, arg.depth+1)
	}
	f.body = append(f.body, w)
	return w
}

// source makes an instruction that has no vector arguments.
func source(name string, emit func(result operand.Op)) instruction {
	return instruction{name: name, emit: func(result operand.Op, _ []operand.Op) { emit(result) }}
}

// Const has the value in every lane.
func (f *Func) Const(value uint32) *Word {
	w := f.apply(source(operand.U32(value).Asm(), func(result operand.Op) {
		build.VPBROADCASTD(literal(value), result)
	}))
	w.kind, w.value = constant, value
	return w
}

// LaneIndex has 0 in the first lane, 1 in the second, and so on.
func (f *Func) LaneIndex() *Word {
	return f.apply(source("lane", func(result operand.Op) { f.move(laneIndexes, result) }))
}

// Invariant has in every lane the 32 bits at an address, read at the start of the call.
func (f *Func) Invariant(address operand.Mem) *Word {
	return f.apply(source("", func(result operand.Op) { build.VPBROADCASTD(address, result) }))
}

// Broadcast has in every lane the 32 bits at an address, read at this step.
func (f *Func) Broadcast(address operand.Mem) *Word {
	return f.record(source("", func(result operand.Op) { build.VPBROADCASTD(address, result) }))
}

// Fetch is the vector at an address, read at this step. The function may emit instructions.
func (f *Func) Fetch(address func() operand.Mem) *Word {
	return f.record(source("", func(result operand.Op) { f.move(address(), result) }))
}

// Load is the vector at an address, read when it is needed and so never spilled. Until its last
// use the address must hold, and only [Func.Store] to an equal address may write there.
func (f *Func) Load(address operand.Mem) *Word {
	w := f.record(instruction{})
	w.home = &address
	return w
}

// LoadArray loads consecutive vectors.
func (f *Func) LoadArray(array operand.Mem, count int) []*Word {
	words := make([]*Word, count)
	for i := range words {
		words[i] = f.Load(f.At(array, i))
	}
	return words
}

// Store writes the words to consecutive vectors.
func (f *Func) Store(array operand.Mem, words ...*Word) {
	for i, w := range words {
		address := f.At(array, i)
		f.Use(w, func(register operand.Op) { f.move(register, address) })
		f.body[len(f.body)-1].target = &address
	}
}

// Array stores the words on the stack, for a loop to read. Those that do not vary are stored once a call.
func (f *Func) Array(words []*Word) operand.Mem {
	array := f.Local(len(words))
	for i, w := range words {
		f.Store(f.At(array, i), w)
		if last := len(f.body) - 1; !w.Varies() {
			f.prologue, f.body = append(f.prologue, f.body[last]), f.body[:last]
		}
	}
	return array
}

// Use records instructions that read the word from a register and write no vector register.
func (f *Func) Use(w *Word, instructions func(register operand.Op)) {
	use := instruction{firstInMemory: 1, emit: func(_ operand.Op, args []operand.Op) { instructions(args[0]) }}
	f.record(use, w).effect = true
}

func (isa ISA) move(from, to operand.Op) {
	if isa == AVX512 {
		build.VMOVDQU32(from, to)
	} else {
		build.VMOVDQU(from, to)
	}
}

// Pattern is a vector of the data, which is repeated to fill it: the control of a shuffle, say.
// The data is as for [Table].
func (f *Func) Pattern(data any) *Word {
	once := encode(data)
	address := Table(bytes.Repeat(once, max(f.Size()/len(once), 1)))
	return f.apply(source(address.Asm(), func(result operand.Op) { f.move(address, result) }))
}
