// Package vec lets one avo generator emit both AVX2 and AVX-512.
//
// A generator computes with [Word] values as a reference does with uint32, one hash to a lane.
// [Func.End] then folds constants, moves what the whole call shares (a midstate) to the start of
// the function, drops what nothing stores, and allots vector registers, spilling where they run
// out. avo allots the general-purpose registers as usual.
package vec

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// ISA is a vector instruction set.
type ISA struct {
	// Name ends the name of each function.
	Name string
	// Lanes is the number of 32-bit words in a vector.
	Lanes     int
	registers int
	spec      reg.Spec
}

// The instruction sets.
var (
	AVX2   = ISA{Name: "AVX2", Lanes: 8, registers: 16, spec: reg.S256}
	AVX512 = ISA{Name: "AVX512", Lanes: 16, registers: 32, spec: reg.S512}
)

// Size returns the bytes in a vector.
func (isa ISA) Size() int { return 4 * isa.Lanes }

// Generate is the whole of a generator's main function. It takes avo's flags.
func Generate(emit func(ISA)) {
	build.ConstraintExpr("amd64,!purego")
	emit(AVX2)
	emit(AVX512)
	emitLiterals()
	build.Generate()
}

// Func is a function under construction. Its methods record steps, and End emits them. So avo
// instructions that are called directly, as those that load parameters are, come before all the
// steps; any others belong in [Func.Do].
type Func struct {
	ISA
	// Extensions names those that the function may use, as package cpuid does.
	Extensions     []string
	prologue, body []*Word
	shared         map[signature]*Word
	frame          frame
	labels         int
	// spec is the ISA's unless [Func.Narrow] has changed it.
	spec reg.Spec
}

// NewFunc begins a function. Its name gains the instruction set's, and its pointer parameters
// do not escape.
func NewFunc(isa ISA, name, prototype, doc string) *Func {
	build.TEXT(name+isa.Name, 0, prototype)
	build.Doc(name + isa.Name + " " + doc)
	build.Pragma("noescape")
	return &Func{ISA: isa, spec: isa.spec, shared: map[signature]*Word{}, frame: newFrame(isa.Size())}
}

// Has reports whether the function may use an extension.
func (f *Func) Has(extension string) bool { return slices.Contains(f.Extensions, extension) }

// End emits the function.
func (f *Func) End() {
	f.Branch(func() {
		build.VZEROUPPER()
		build.RET()
	})
	emit(f, append(f.prologue, f.body...))
	f.frame.reserve()
}

// Param loads an int or pointer parameter into a new register.
func Param(name string) reg.GPVirtual {
	register := build.GP64()
	build.Load(build.Param(name), register)
	return register
}

// Param32 copies a 32-bit parameter to the stack, from where it can be broadcast.
func (f *Func) Param32(name string) operand.Mem {
	address := f.Local(1)
	build.MOVL(build.Load(build.Param(name), build.GP32()), address)
	return address
}

// Local returns room on the stack for some vectors.
func (f *Func) Local(vectors int) operand.Mem { return f.frame.allot(vectors) }

// At returns the address of a vector in an array of them.
func (f *Func) At(array operand.Mem, index int) operand.Mem { return array.Offset(index * f.Size()) }

// Do records scalar instructions.
func (f *Func) Do(instructions func()) { f.effect(instructions, false) }

// Branch records a label or a jump. Words live across it in memory.
func (f *Func) Branch(instructions func()) { f.effect(instructions, true) }

func (f *Func) effect(instructions func(), branch bool) {
	f.body = append(f.body, &Word{effect: true, branch: branch, emit: func(operand.Op, []operand.Op) { instructions() }})
}

// Loop repeats the body until it has counted the register, which must be positive, down to 0.
// One pass hands words to the next through [Func.Store] and [Func.Load].
func (f *Func) Loop(count reg.GPVirtual, body func()) {
	f.labels++
	label := fmt.Sprint("loop", f.labels)
	f.Branch(func() { build.Label(label) })
	body()
	f.Branch(func() {
		build.DECQ(count)
		build.JNZ(operand.LabelRef(label))
	})
}

// Repeat is a [Func.Loop] of a fixed number of passes.
func (f *Func) Repeat(passes int, body func()) {
	if passes == 1 {
		body()
		return
	}
	count := build.GP64()
	f.Do(func() { build.MOVQ(operand.U32(passes), count) })
	f.Loop(count, body)
}

// Iterate is [Func.Repeat] for a body that takes the words of the pass before, and returns as many.
func (f *Func) Iterate(passes int, words []*Word, body func([]*Word) []*Word) []*Word {
	return f.IterateSets(passes, [][]*Word{words}, func(_ int, w []*Word) []*Word { return body(w) }, nil)[0]
}

// IterateSets is [Func.Iterate] for several sets of lanes, whose bodies it interleaves. Each pass
// ends with next, if there is one, which moves the cursors that they share.
func (f *Func) IterateSets(passes int, sets [][]*Word, body func(set int, words []*Word) []*Word, next func()) [][]*Word {
	states, size := make([]operand.Mem, len(sets)), len(sets[0])
	for set, words := range sets {
		states[set] = f.Local(size)
		f.Store(states[set], words...)
	}
	f.Repeat(passes, func() {
		f.Interleave(len(sets), func(set int) { f.Store(states[set], body(set, f.LoadArray(states[set], size))...) })
		if next != nil {
			next()
		}
	})
	results := make([][]*Word, len(sets))
	for set := range results {
		results[set] = f.LoadArray(states[set], size)
	}
	return results
}

// Cursor returns an address that starts at another, such as a [Table], for [Func.Advance] to move.
func (f *Func) Cursor(start operand.Mem) operand.Mem {
	cursor := build.GP64()
	f.Do(func() { build.LEAQ(start, cursor) })
	return operand.Mem{Base: cursor}
}

// Advance moves a cursor by some bytes.
func (f *Func) Advance(cursor operand.Mem, bytes int) {
	f.Do(func() { build.ADDQ(operand.I32(bytes), cursor.Base) })
}

// stepsPerTurn is short enough for the processor to see several strands at once, and long enough
// that they seldom need their temporaries at the same time.
const stepsPerTurn = 12

// Interleave records some independent strands of steps and spreads each evenly among the
// others, so that the processor has work while one waits for a result. Strands cannot branch.
func (f *Func) Interleave(count int, strand func(index int)) {
	merged := f.body
	strands := make([][]*Word, count)
	longest := 0
	for i := range strands {
		f.body = nil
		strand(i)
		strands[i], longest = f.body, max(longest, len(f.body))
	}
	turns := max(longest/stepsPerTurn, 1)
	for turn := range turns {
		for _, steps := range strands {
			merged = append(merged, steps[turn*len(steps)/turns:(turn+1)*len(steps)/turns]...)
		}
	}
	f.body = merged
}

// JumpIfAnyAtMost jumps to a label if some lane of w is at most that of limit, unsigned.
func (f *Func) JumpIfAnyAtMost(w, limit *Word, label string) {
	least := f.Min(w, limit)
	if f.ISA == AVX512 {
		f.record(instruction{firstInMemory: 1, emit: func(_ operand.Op, args []operand.Op) {
			mask := build.K()
			build.VPCMPEQD(args[1], args[0], mask)
			build.KORTESTW(mask, mask)
		}}, least, w).effect = true
	} else {
		f.Use(f.Binary(build.VPCMPEQD, least, w), func(equal operand.Op) { build.VPTEST(equal, equal) })
	}
	f.Branch(func() { build.JNZ(operand.LabelRef(label)) })
}
