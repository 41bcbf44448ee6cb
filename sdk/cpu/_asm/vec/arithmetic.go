package vec

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Instruction is an avo function that takes its operands in Go's order, the result last.
type Instruction func(operands ...operand.Op)

// Binary applies any instruction of two vectors, in the manuals' order: VPSUBD gives a - b.
func (f *Func) Binary(op Instruction, a, b *Word) *Word {
	return f.apply(instruction{firstInMemory: 1, emit: func(result operand.Op, args []operand.Op) {
		op(args[1], args[0], result)
	}}, a, b)
}

// Immediate applies any instruction of one vector and a count, such as a shift.
func (f *Func) Immediate(op Instruction, a *Word, count int) *Word {
	return f.apply(f.immediate("", op, count), a)
}

// WithImmediate makes an instruction of two vectors of one that also takes a control byte.
func WithImmediate(op Instruction, control uint8) Instruction {
	return func(operands ...operand.Op) { op(append([]operand.Op{operand.U8(control)}, operands...)...) }
}

func (f *Func) immediate(name string, op Instruction, count int) instruction {
	in := instruction{emit: func(result operand.Op, args []operand.Op) { op(operand.U8(count), args[0], result) }}
	if name != "" {
		in.name = fmt.Sprint(name, count)
	}
	if f.ISA == AVX2 {
		in.firstInMemory = 1
	}
	return in
}

func commutative(name string, op Instruction) instruction {
	return instruction{name: name, emit: func(result operand.Op, args []operand.Op) {
		if operand.IsMem(args[0]) || isLow(args[0]) && !operand.IsMem(args[1]) {
			op(args[0], args[1], result)
		} else {
			op(args[1], args[0], result)
		}
	}}
}

// isLow reports whether a register is one of the first eight, which as the last operand make an
// AVX2 instruction a byte shorter. Long code is limited by the bytes that the processor can decode.
func isLow(op operand.Op) bool {
	register, isRegister := op.(reg.Physical)
	return isRegister && register.Size() < 64 && register.PhysicalIndex() < 8
}

// Add sums words, in the order that has the result soonest.
func (f *Func) Add(words ...*Word) *Word {
	return f.reduce(words, 2, func(w ...*Word) *Word {
		if allConstant(w) {
			return f.Const(w[0].value + w[1].value)
		}
		return f.apply(commutative("add", build.VPADDD), w...)
	})
}

// Xor combines words, in the order that has the result soonest.
func (f *Func) Xor(words ...*Word) *Word {
	arity := 2
	if f.ISA == AVX512 {
		arity = 3
	}
	return f.reduce(words, arity, func(w ...*Word) *Word {
		switch {
		case len(w) == 3:
			return f.Logic(func(a, b, c uint32) uint32 { return a ^ b ^ c }, w[0], w[1], w[2])
		case allConstant(w):
			return f.Const(w[0].value ^ w[1].value)
		}
		return f.apply(f.gate(xor), w...)
	})
}

// reduce applies an operation that is associative, commutative and has 0 as its identity. It
// combines the constants first, then the invariants, and leaves the deepest words till last.
func (f *Func) reduce(words []*Word, arity int, combine func(...*Word) *Word) *Word {
	words = slices.Clone(words)
	for {
		words = slices.DeleteFunc(words, func(w *Word) bool { return w.kind == constant && w.value == 0 })
		slices.SortStableFunc(words, func(a, b *Word) int {
			return cmp.Or(cmp.Compare(b.kind, a.kind), cmp.Compare(a.depth, b.depth))
		})
		switch len(words) {
		case 0:
			return f.Const(0)
		case 1:
			return words[0]
		}
		count := 2
		if words[1].Varies() {
			count += (len(words) - 2) % (arity - 1)
		}
		words = append(words[count:], combine(words[:count:count]...))
	}
}

func allConstant(words []*Word) bool {
	return !slices.ContainsFunc(words, func(w *Word) bool { return w.kind != constant })
}

// Min returns the least unsigned word of each lane.
func (f *Func) Min(least *Word, others ...*Word) *Word {
	for _, w := range others {
		least = f.apply(commutative("min", build.VPMINUD), least, w)
	}
	return least
}

// Shl shifts left.
func (f *Func) Shl(w *Word, count int) *Word {
	return f.apply(f.immediate("shl", build.VPSLLD, count), w)
}

// Shr shifts right, bringing in zeros.
func (f *Func) Shr(w *Word, count int) *Word {
	if w.kind == constant {
		return f.Const(w.value >> count)
	}
	return f.apply(f.immediate("shr", build.VPSRLD, count), w)
}

// Rotl rotates left by 1 to 31 bits.
func (f *Func) Rotl(w *Word, count int) *Word {
	switch {
	case w.kind == constant:
		return f.Const(bits.RotateLeft32(w.value, count))
	case f.ISA == AVX512:
		return f.apply(f.immediate("rotl", build.VPROLD, count), w)
	case count%8 == 0:
		return f.permuteBytes(w, 4, func(i int) int { return i + 4 - count/8 })
	}
	return f.Xor(f.Shl(w, count), f.Shr(w, 32-count))
}

// XorRotl is x XOR a rotation of w. Where that takes two shifts, x meets them one after the other,
// so the second may be late on a processor that has fewer pipes for shifts than for logic.
func (f *Func) XorRotl(x, w *Word, count int) *Word {
	if w.kind == constant || f.ISA == AVX512 || count%8 == 0 {
		return f.Xor(x, f.Rotl(w, count))
	}
	right, left := f.Shr(w, 32-count), f.Shl(w, count)
	return f.Xor(f.Xor(x, right), left)
}

// Rotr rotates right by 1 to 31 bits.
func (f *Func) Rotr(w *Word, count int) *Word { return f.Rotl(w, 32-count) }

// ByteSwap changes each word's byte order.
func (f *Func) ByteSwap(w *Word) *Word {
	if w.kind == constant {
		return f.Const(bits.ReverseBytes32(w.value))
	}
	return f.permuteBytes(w, 4, func(i int) int { return 3 - i })
}

// permuteBytes fills byte i of each lane of some size from its byte from(i), modulo that size.
func (f *Func) permuteBytes(w *Word, size int, from func(i int) int) *Word {
	var control [16]uint8
	for i := range control {
		control[i] = uint8(i - i%size + from(i%size)%size)
	}
	return f.apply(instruction{name: "bytes", firstInMemory: 1, emit: func(result operand.Op, args []operand.Op) {
		build.VPSHUFB(args[1], args[0], result)
	}}, w, f.Pattern(control))
}

// Map applies a function to each word.
func Map(words []*Word, function func(*Word) *Word) []*Word {
	mapped := make([]*Word, len(words))
	for i, w := range words {
		mapped[i] = function(w)
	}
	return mapped
}

// Zip combines the words of two lists pair by pair, with [Func.Add] or [Func.Xor].
func Zip(a, b []*Word, combine func(...*Word) *Word) []*Word {
	zipped := make([]*Word, len(a))
	for i := range zipped {
		zipped[i] = combine(a[i], b[i])
	}
	return zipped
}

// Consts makes a constant of each value.
func (f *Func) Consts(values ...uint32) []*Word {
	words := make([]*Word, len(values))
	for i, value := range values {
		words[i] = f.Const(value)
	}
	return words
}
