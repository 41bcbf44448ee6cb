package vec

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// Bitwise is a function that treats every bit position alike.
type Bitwise func(a, b, c uint32) uint32

// Choose is b where a is set, and c elsewhere.
func Choose(a, b, c uint32) uint32 { return a&b | ^a&c }

// Majority is set where two or three of its arguments are.
func Majority(a, b, c uint32) uint32 { return a&b | a&c | b&c }

// columns are the truth tables of the three arguments, as VPTERNLOGD numbers its rows.
var columns = [3]uint32{0xf0, 0xcc, 0xaa}

// Logic applies a bitwise function. That is one instruction in AVX-512, and the shortest formula
// in AVX2.
func (f *Func) Logic(function Bitwise, a, b, c *Word) *Word {
	args := []*Word{a, b, c}
	if allConstant(args) {
		return f.Const(function(a.value, b.value, c.value))
	}
	table := uint8(function(columns[0], columns[1], columns[2]))
	if f.ISA == AVX2 {
		// No formula gives 1 for three zeros, but then one gives the complement.
		inversion := function(0, 0, 0)
		return f.Xor(f.evaluate(formulas()[table^uint8(inversion)], args), f.Const(inversion))
	}
	return f.apply(instruction{name: fmt.Sprint("logic", table), emit: func(result operand.Op, args []operand.Op) {
		f.ternary(function, result, args)
	}}, args...)
}

// ternary emits VPTERNLOGD, whose first argument is also its result and whose last alone may be
// in memory. It permutes the truth table to suit.
func (f *Func) ternary(function Bitwise, result operand.Op, args []operand.Op) {
	first := slices.Index(args, result)
	if first < 0 {
		first = max(slices.IndexFunc(args, operand.IsMem), 0)
		f.move(args[first], result)
	}
	second, third := (first+1)%3, (first+2)%3
	if operand.IsMem(args[second]) {
		second, third = third, second
	}
	var in [3]uint32
	in[first], in[second], in[third] = columns[0], columns[1], columns[2]
	build.VPTERNLOGD(operand.U8(function(in[0], in[1], in[2])), args[third], args[second], result)
}

// And keeps the bits that both words have.
func (f *Func) And(a, b *Word) *Word { return f.apply(f.gate(and), a, b) }

type gate int

const (
	xor gate = iota
	and
	or
	notAnd
)

func (f *Func) gate(g gate) instruction {
	name := fmt.Sprint("gate", g)
	if f.ISA == AVX512 {
		return commutative(name, [...]Instruction{xor: build.VPXORD, and: build.VPANDD}[g])
	}
	op := [...]func(b, a, result operand.Op){xor: build.VPXOR, and: build.VPAND, or: build.VPOR, notAnd: build.VPANDN}[g]
	if g == notAnd {
		return instruction{name: name, firstInMemory: 1, emit: func(result operand.Op, args []operand.Op) { op(args[1], args[0], result) }}
	}
	return commutative(name, func(operands ...operand.Op) { op(operands[0], operands[1], operands[2]) })
}

// formula is a tree of gates, or else an argument.
type formula struct {
	gates       int
	gate        gate
	left, right *formula
	argument    int
}

func (f *Func) evaluate(tree *formula, args []*Word) *Word {
	if tree.gates == 0 {
		return args[tree.argument]
	}
	return f.apply(f.gate(tree.gate), f.evaluate(tree.left, args), f.evaluate(tree.right, args))
}

// formulas has the smallest formula for each truth table that AVX2's gates can make.
var formulas = sync.OnceValue(func() (best [256]*formula) {
	for i, column := range columns {
		best[column] = &formula{argument: i}
	}
	for improved := true; improved; {
		improved = false
		for pair := range 256 * 256 {
			a, b := pair/256, pair%256
			left, right := best[a], best[b]
			if left == nil || right == nil {
				continue
			}
			for g, table := range [...]int{xor: a ^ b, and: a & b, or: a | b, notAnd: ^a & b} {
				if gates := left.gates + right.gates + 1; best[table] == nil || gates < best[table].gates {
					best[table], improved = &formula{gates: gates, gate: gate(g), left: left, right: right}, true
				}
			}
		}
	}
	return best
})
