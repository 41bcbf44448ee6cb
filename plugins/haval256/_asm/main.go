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
		sets := setsInFlight[isa]
		header.Sieve(isa, sets*isa.Lanes, func(f *vec.Func, prefix []*vec.Word, first *vec.Word) *vec.Word {
			tops := make([]*vec.Word, sets)
			f.Interleave(sets, func(set int) {
				tops[set] = digest(f, prefix, f.Add(first, f.LaneIndex(), f.Const(uint32(set*f.Lanes))))[7]
			})
			return f.Min(tops[0], tops[1:]...)
		})
	})
}

func hashValues(f *vec.Func, values stage.Values) {
	stage.Store32(f, values, hash(f, stage.Load32(f, values)))
}

func digest(f *vec.Func, prefix []*vec.Word, nonce *vec.Word) []*vec.Word {
	return hash(f, slices.Concat(prefix, []*vec.Word{nonce}))
}

// hash takes a message that fits one block with its padding.
func hash(f *vec.Func, message []*vec.Word) []*vec.Word {
	padding := [32]uint32{29: spec.Trailer << 16, 30: uint32(32 * len(message))}
	padding[len(message)] = 0x01
	block := slices.Concat(message, f.Consts(padding[len(message):]...))
	iv := f.Consts(spec.IV[:]...)
	t := iv
	for pass, phi := range spec.Phi {
		for step, word := range spec.WordOrder[pass] {
			older := f.Add(f.Rotr(t[7], 11), block[word], f.Const(spec.Constants[pass][step]))
			p := boolean(f, pass, t[phi[0]], t[phi[1]], t[phi[2]], t[phi[3]], t[phi[4]], t[phi[5]], t[phi[6]])
			t = append([]*vec.Word{f.Add(older, f.Rotr(p, 7))}, t[:7]...)
		}
	}
	return vec.Zip(t, iv, f.Add)
}

// boolean is each pass's function as a network of three-input gates, in which the word from the
// step before enters last.
func boolean(f *vec.Func, pass int, x6, x5, x4, x3, x2, x1, x0 *vec.Word) *vec.Word {
	gate := func(function vec.Bitwise) func(a, b, c *vec.Word) *vec.Word {
		return func(a, b, c *vec.Word) *vec.Word { return f.Logic(function, a, b, c) }
	}
	choose := gate(vec.Choose)
	xorAnd := gate(func(a, b, c uint32) uint32 { return a ^ b&c })
	xorOr := gate(func(a, b, c uint32) uint32 { return a ^ (b | c) })
	andXor := gate(func(a, b, c uint32) uint32 { return a & (b ^ c) })
	andAndNot := gate(func(a, b, c uint32) uint32 { return a & b &^ c })
	switch pass {
	case 0:
		return xorAnd(xorAnd(choose(x1, x4, x0), x2, x5), x3, x6)
	case 1:
		older := f.Xor(choose(x2, x6, x0), andXor(x1, x2, x4), andAndNot(x4, x5, x2))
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
