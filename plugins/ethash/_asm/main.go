// This program generates the vector code of the ethash plugin. vector.go says how it is used.
package main

import (
	"math/bits"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/adit-miner/adit/sdk/cpu/_asm/primitive"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

const (
	fnvPrime  = 0x01000193
	lineBytes = 64
	// walkers is the constant of that name in vector.go.
	walkers = 128
	// group is the number of mixes that fold together and then pick together, so that no pick
	// waits for the store just before it.
	group = 8
)

func main() {
	prefetch()
	vec.Generate(func(isa vec.ISA) {
		permute(vec.NewFunc(isa, "permute", permutePrototype, "applies Keccak-f[1600] to a vector's width of a sponges value."))
		if isa == vec.AVX512 {
			f := vec.NewFunc(isa, "permutePair", permutePrototype, "applies Keccak-f[1600] to two lanes of a sponges value.")
			f.Narrow()
			permute(f)
		}
		walk(isa, "walkCache", 64, 256)
		walk(isa, "walkDataset", 128, 64)
	})
}

func prefetch() {
	build.TEXT("prefetch", build.NOSPLIT, "func(line *[64]byte)")
	build.Doc("prefetch starts to bring memory into the processor's cache.")
	build.Pragma("noescape")
	build.PREFETCHT0(operand.Mem{Base: vec.Param("line")})
	build.RET()
}

const permutePrototype = "func(first *uint64)"

func permute(f *vec.Func) {
	state := operand.Mem{Base: vec.Param("first")}
	primitive.KeccakF1600(f, func(word int) operand.Mem { return state.Offset(word * lineBytes) })
	f.End()
}

// walk emits the reference's function of that name for many mixes at once. They take turns, and
// each prefetches its next entry, which has all the others' turns in which to arrive.
func walk(isa vec.ISA, name string, entryBytes, steps int) {
	f := vec.NewFunc(isa, name, "func(mixes *byte, salts *uint32, table *byte, entries, reciprocal uint64)",
		"walks each mix through the table. reciprocal is 2^64 / entries, rounded up.")
	w := &walker{
		Func: f, entryBytes: entryBytes,
		mixes: vec.Param("mixes"), salts: vec.Param("salts"), table: vec.Param("table"),
		entries: vec.Param("entries"), reciprocal: vec.Param("reciprocal"),
		picked: f.Local(8 * walkers / isa.Size()),
		step:   build.GP64(), word: build.GP64(), mix: build.GP64(), turn: build.GP64(),
	}
	left := build.GP64()
	build.MOVQ(operand.U32(steps-1), left)
	build.XORQ(w.step, w.step)

	w.pass(w.pick)
	f.Loop(left, func() {
		f.Do(func() { build.INCQ(w.step) })
		w.pass(w.fold, w.pick)
	})
	w.pass(w.fold)
	f.End()
}

type walker struct {
	*vec.Func
	entryBytes                               int
	mixes, salts, table, entries, reciprocal reg.GPVirtual
	// picked holds the address of each mix's next entry.
	picked operand.Mem
	// word is the index of the mix word that picks at this step.
	step, word reg.GPVirtual
	// turn counts down the mixes that are left, and mix points at the last group of them.
	mix, turn reg.GPVirtual
}

// pass gives each mix a turn. An action takes the place of a mix in its group.
func (w *walker) pass(actions ...func(i int)) {
	w.Do(func() {
		build.MOVQ(w.step, w.word)
		build.ANDQ(operand.U8(w.entryBytes/4-1), w.word)
		build.LEAQ(operand.Mem{Base: w.mixes, Disp: walkers * w.entryBytes}, w.mix)
		build.MOVQ(operand.U32(walkers), w.turn)
	})
	w.Loop(w.turn, func() {
		w.Do(func() { build.SUBQ(operand.U32(group*w.entryBytes), w.mix) })
		for _, action := range actions {
			for i := range group {
				action(i)
			}
		}
		// The loop itself takes away one more.
		w.Do(func() { build.SUBQ(operand.U8(group-1), w.turn) })
	})
}
func (w *walker) pickedEntry(i int) operand.Mem { return w.picked.Offset(8*(i-group)).Idx(w.turn, 8) }

func (w *walker) pick(i int) {
	w.Do(func() {
		build.MOVL(operand.Mem{Base: w.salts, Index: w.turn, Scale: 4, Disp: 4 * (i - group)}, reg.EAX)
		build.XORL(w.step.As32(), reg.EAX)
		build.IMUL3L(operand.U32(fnvPrime), reg.EAX, reg.EAX)
		build.XORL(operand.Mem{Base: w.mix, Index: w.word, Scale: 4, Disp: i * w.entryBytes}, reg.EAX)
		// The remainder by two multiplications, after Lemire, Kaser and Kurz.
		build.IMULQ(w.reciprocal, reg.RAX)
		build.MULQ(w.entries)
		build.SHLQ(operand.U8(bits.TrailingZeros(uint(w.entryBytes))), reg.RDX)
		build.ADDQ(w.table, reg.RDX)
		build.MOVQ(reg.RDX, w.pickedEntry(i))
		for line := range w.entryBytes / lineBytes {
			build.PREFETCHT0(operand.Mem{Base: reg.RDX, Disp: line * lineBytes})
		}
	})
}

func (w *walker) fold(i int) {
	entry, mix := operand.Mem{Base: build.GP64()}, operand.Mem{Base: w.mix, Disp: i * w.entryBytes}
	w.Do(func() { build.MOVQ(w.pickedEntry(i), entry.Base) })
	for part := range w.entryBytes / w.Size() {
		product := w.Binary(build.VPMULLD, w.Load(w.At(mix, part)), w.Const(fnvPrime))
		w.Store(w.At(mix, part), w.Xor(product, w.Load(w.At(entry, part))))
	}
}
