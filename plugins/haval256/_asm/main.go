// This program generates the vector code of HAVAL-256.
package main

import (
	"slices"

	"github.com/adit-miner/adit/plugins/haval256/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/header"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// sets is the number of vectors of nonces that the sieve has in flight.
const sets = 3

func main() {
	vec.Generate(func(isa vec.ISA) {
		header.Hash(isa, digest)
		header.Sieve(isa, sets*isa.Lanes, func(f *vec.Func, prefix []*vec.Word, first *vec.Word) *vec.Word {
			var tops [sets]*vec.Word
			f.Interleave(sets, func(set int) {
				tops[set] = digest(f, prefix, f.Add(first, f.LaneIndex(), f.Const(uint32(set*f.Lanes))))[7]
			})
			return f.Min(tops[0], tops[1:]...)
		})
	})
}

func digest(f *vec.Func, prefix []*vec.Word, nonce *vec.Word) []*vec.Word {
	padding := f.Consts(0x01, 0, 0, 0, 0, 0, 0, 0, 0, spec.Trailer<<16, 8*80, 0)
	block := slices.Concat(prefix, []*vec.Word{nonce}, padding)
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

func xorAnd(a, b, c uint32) uint32 { return a ^ b&c }

func boolean(f *vec.Func, pass int, x6, x5, x4, x3, x2, x1, x0 *vec.Word) *vec.Word {
	xa := func(a, b, c *vec.Word) *vec.Word { return f.Logic(xorAnd, a, b, c) }
	ch := func(a, b, c *vec.Word) *vec.Word { return f.Logic(vec.Choose, a, b, c) }
	switch pass {
	case 0:
		return xa(xa(ch(x1, x4, x0), x2, x5), x3, x6)
	case 1:
		return f.Xor(xa(ch(x2, x6, x0), x4, f.Logic(func(a, b, c uint32) uint32 { return a ^ b&^c }, x1, x5, x2)), ch(x3, x5, f.And(x1, x2)))
	case 2:
		return xa(xa(ch(x3, x6, x0), x2, xa(x5, x1, x3)), x1, x4)
	case 3:
		m := xa(xa(ch(x4, f.Xor(x1, x6), x0), x3, f.Xor(f.Logic(func(a, b, c uint32) uint32 { return a ^ (b | c) }, x5, x4, x6))), x4, x5)
		return xa(m, x2, xa(xa(x6, x1, x3), x4, x5))
	default:
		return xa(xa(ch(x5, x2, x0), x3, xa(x6, x2, f.And(x0, x1))), x1, x4)
	}
}
