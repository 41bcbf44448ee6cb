// This program generates the vector code of HAVAL-256: the search or, given the argument "stage", the stage.
package main

import (
	"os"
	"slices"

	"github.com/adit-miner/adit/plugins/haval256/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/header"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// setsInFlight is how many vectors of nonces the sieve interleaves. Each step waits for the one
// before, so more are better until their eight words each far outgrow the registers.
var setsInFlight = map[vec.ISA]int{vec.AVX2: 2, vec.AVX512: 3}

func main() {
	if slices.Contains(os.Args, "stage") {
		stage.Generate(func(isa vec.ISA) { stage.Hash(isa, isa.Lanes, hashValues) })
		return
	}
	vec.Generate(func(isa vec.ISA) {
		header.Hash(isa, digest)
		header.Sieve(isa, setsInFlight[isa]*isa.Lanes, leastTops)
	})
}

func hashValues(f *vec.Func, values stage.Values) {
	stage.Store32(f, values, hash(f, stage.Load32(f, values)))
}

func digest(f *vec.Func, prefix []*vec.Word, nonce *vec.Word) []*vec.Word {
	return hash(f, slices.Concat(prefix, []*vec.Word{nonce}))
}

func hash(f *vec.Func, message []*vec.Word) []*vec.Word {
	iv := f.Consts(spec.IV[:]...)
	t := iv
	for pass := range spec.Passes {
		t = steps(f, t, pass, addends(f, pass, message))
	}
	return vec.Zip(t, iv, f.Add)
}

func leastTops(f *vec.Func, prefix []*vec.Word, first *vec.Word) *vec.Word {
	sets := setsInFlight[f.ISA]
	states, messages := make([][]*vec.Word, sets), make([][]*vec.Word, sets)
	for set := range sets {
		nonce := f.Add(first, f.LaneIndex(), f.Const(uint32(set*f.Lanes)))
		states[set], messages[set] = f.Consts(spec.IV[:]...), slices.Concat(prefix, []*vec.Word{nonce})
	}
	for pass := range spec.Passes {
		// Most of the first pass is the midstate, and the top word does not need the end of the last.
		if f.ISA == vec.AVX2 && pass > 0 && pass < spec.Passes-1 {
			states = loopedPass(f, states, pass, messages)
			continue
		}
		f.Interleave(sets, func(set int) { states[set] = steps(f, states[set], pass, addends(f, pass, messages[set])) })
	}
	tops := make([]*vec.Word, sets)
	for set, t := range states {
		tops[set] = f.Add(t[7], f.Const(spec.IV[7]))
	}
	return f.Min(tops[0], tops[1:]...)
}

// loopedPass has a quarter of the code, without which AVX2's outgrows the cache of decoded instructions.
func loopedPass(f *vec.Func, states [][]*vec.Word, pass int, messages [][]*vec.Word) [][]*vec.Word {
	const passSteps, loopSteps = len(spec.WordOrder[0]), 8
	var all []*vec.Word
	for _, message := range messages {
		all = append(all, addends(f, pass, message)...)
	}
	cursor := f.Cursor(f.Array(all))
	return f.IterateSets(passSteps/loopSteps, states, func(set int, t []*vec.Word) []*vec.Word {
		return steps(f, t, pass, f.LoadArray(f.At(cursor, set*passSteps), loopSteps))
	}, func() { f.Advance(cursor, loopSteps*f.Size()) })
}

// addends returns what each step of a pass adds, for a message that fits one block with its padding.
func addends(f *vec.Func, pass int, message []*vec.Word) (words []*vec.Word) {
	padding := [32]uint32{29: spec.Trailer << 16, 30: uint32(32 * len(message))}
	padding[len(message)] = 0x01
	block := slices.Concat(message, f.Consts(padding[len(message):]...))
	for step, word := range spec.WordOrder[pass] {
		words = append(words, f.Add(block[word], f.Const(spec.Constants[pass][step])))
	}
	return words
}

func steps(f *vec.Func, t []*vec.Word, pass int, addends []*vec.Word) []*vec.Word {
	phi := spec.Phi[pass]
	for _, addend := range addends {
		older := f.Add(f.Rotr(t[7], 11), addend)
		p := boolean(f, pass, t[phi[0]], t[phi[1]], t[phi[2]], t[phi[3]], t[phi[4]], t[phi[5]], t[phi[6]])
		t = append([]*vec.Word{f.Add(older, f.Rotr(p, 7))}, t[:7]...)
	}
	return t
}

// boolean is each pass's function as a network of three-input gates, in which the word from the
// step before enters last.
func boolean(f *vec.Func, pass int, x6, x5, x4, x3, x2, x1, x0 *vec.Word) *vec.Word {
	gate := func(function vec.Bitwise) func(a, b, c *vec.Word) *vec.Word {
		return func(a, b, c *vec.Word) *vec.Word { return f.Logic(function, a, b, c) }
	}
	choose, xorAnd, xorOr := gate(vec.Choose), gate(vec.XorAnd), gate(vec.XorOr)
	switch pass {
	case 0:
		return xorAnd(xorAnd(choose(x1, x4, x0), x2, x5), x3, x6)
	case 1:
		older := xorAnd(choose(x2, f.Xor(x6, x1), xorAnd(x0, x4, x5)), x1, x4)
		return xorAnd(older, x3, xorAnd(x5, x1, x2))
	case 2:
		return xorAnd(xorAnd(choose(x3, x6, x0), x2, xorAnd(x5, x1, x3)), x1, x4)
	case 3:
		t := xorAnd(x6, x4, x5)
		older := xorAnd(xorAnd(choose(x4, x1, x0), x3, xorOr(x5, x4, x6)), x4, t)
		return xorAnd(older, x2, xorAnd(t, x1, x3))
	default:
		return xorAnd(xorAnd(choose(x5, x2, x0), x3, xorAnd(x6, x2, f.And(x0, x1))), x1, x4)
	}
}
