// This program generates the vector code of SM3: the search or, given the argument "stage", the stage.
package main

import (
	"os"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/plugins/sm3/internal/spec"
	"github.com/adit-miner/adit/sdk/cpu/_asm/header"
	"github.com/adit-miner/adit/sdk/cpu/_asm/primitive"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// sets is the number of vectors of nonces that the sieve has in flight. Two hide the latency of a
// round, and nearly fit the registers of AVX-512.
const sets = 2

func main() {
	if slices.Contains(os.Args, "stage") {
		stage.Generate(func(isa vec.ISA) { stage.Hash(isa, isa.Lanes, hashValues) })
		return
	}
	vec.Generate(func(isa vec.ISA) {
		header.Hash(isa, digest)
		header.Sieve(isa, isa.Lanes*sets*isa.Lanes, leastTops)
	})
}

// hashValues runs one loop over the value and the block of its padding, which halves the code.
func hashValues(f *vec.Func, values stage.Values) {
	words := slices.Concat(f.Consts(spec.IV[:]...), vec.Map(stage.Load32(f, values), f.ByteSwap))
	words = f.Iterate(2, words, func(words []*vec.Word) []*vec.Word {
		state, w := words[:8], words[8:]
		state = compress(f, state, func(j int) *vec.Word {
			w = expandTo(f, w, j+1)
			return w[j]
		})
		return slices.Concat(state, primitive.Pad(f, nil, stage.ValueSize))
	})
	stage.Store32(f, values, vec.Map(words[:8], f.ByteSwap))
}

func digest(f *vec.Func, prefix []*vec.Word, nonce *vec.Word) []*vec.Word {
	state := compress(f, midstate(f, prefix), byIndex(expand(f, lastBlock(f, prefix, nonce))))
	return vec.Map(state, f.ByteSwap)
}

// leastTops saves most of the message expansion, which is linear under XOR. A group's nonces are
// each XOR of a high part and a low part. The low parts are expanded once a call and the high
// ones once a group, one in each lane, so that a nonce's message words cost one XOR each.
func leastTops(f *vec.Func, prefix []*vec.Word, first *vec.Word) *vec.Word {
	highParts := f.Add(first, f.Binary(VPMULLD, f.LaneIndex(), f.Const(uint32(sets*f.Lanes))))
	high := expand(f, lastBlock(f, prefix, highParts))
	table, least := f.Local(len(high)), f.Local(1)
	for j, w := range high {
		if w.Varies() {
			f.Store(f.At(table, j), w)
		}
	}
	f.Store(least, f.Const(^uint32(0)))

	column, count := GP64(), GP64()
	f.Do(func() {
		LEAQ(table, column)
		MOVQ(U32(f.Lanes), count)
	})
	f.Loop(count, func() {
		state, tops := midstate(f, prefix), f.Load(least)
		var top [sets]*vec.Word
		f.Interleave(sets, func(set int) {
			block := f.Consts(make([]uint32, 16)...)
			block[len(prefix)-16] = f.ByteSwap(f.Add(f.LaneIndex(), f.Const(uint32(set*f.Lanes))))
			low := expand(f, block)
			top[set] = f.ByteSwap(compress(f, state, func(j int) *vec.Word {
				if !high[j].Varies() {
					return high[j]
				}
				return f.Xor(f.Broadcast(f.At(Mem{Base: column}, j)), low[j])
			})[7])
		})
		f.Store(least, f.Min(tops, top[:]...))
		f.Do(func() { ADDQ(U8(4), column) })
	})
	return f.Load(least)
}

func midstate(f *vec.Func, prefix []*vec.Word) []*vec.Word {
	return compress(f, f.Consts(spec.IV[:]...), byIndex(expand(f, vec.Map(prefix[:16], f.ByteSwap))))
}

func lastBlock(f *vec.Func, prefix []*vec.Word, nonce *vec.Word) []*vec.Word {
	return primitive.Pad(f, vec.Map([]*vec.Word{prefix[16], prefix[17], prefix[18], nonce}, f.ByteSwap), 80)
}

func expand(f *vec.Func, w []*vec.Word) []*vec.Word { return expandTo(f, w, spec.Rounds+4) }

func expandTo(f *vec.Func, w []*vec.Word, length int) []*vec.Word {
	for j := len(w); j < length; j++ {
		x := f.Xor(w[j-16], w[j-9], f.Rotl(w[j-3], 15))
		w = append(w, permute(f, x, 15, f.Rotl(w[j-13], 7), w[j-6]))
	}
	return w
}

// permute is P0 if the turn is 9 and P1 if it is 15, with some other words added.
func permute(f *vec.Func, x *vec.Word, turn int, others ...*vec.Word) *vec.Word {
	near, far := f.Rotl(x, turn), f.Rotl(x, turn+8)
	if f.ISA == vec.AVX2 {
		// Only a rotation by whole bytes is one instruction.
		far = f.Rotl(near, 8)
	}
	return f.Xor(append([]*vec.Word{x, near, far}, others...)...)
}

func byIndex(words []*vec.Word) func(int) *vec.Word {
	return func(j int) *vec.Word { return words[j] }
}

// compress asks for each word of the expanded message once, in the round that first needs it.
func compress(f *vec.Func, state []*vec.Word, message func(j int) *vec.Word) []*vec.Word {
	w := []*vec.Word{message(0), message(1), message(2), message(3)}
	s := state
	for j := range spec.Rounds {
		a, b, c, d, e, ff, g, h := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		mix := func(function vec.Bitwise, x, y, z *vec.Word) *vec.Word {
			if j < spec.XORRounds {
				return f.Xor(x, y, z)
			}
			return f.Logic(function, x, y, z)
		}
		a12 := f.Rotl(a, 12)
		ss1 := f.Rotl(f.Add(a12, f.Const(spec.Constant(j)), e), 7)
		tt2 := f.Add(h, w[j], mix(vec.Choose, e, ff, g), ss1)
		p0 := permute(f, tt2, 9)
		w = append(w, message(j+4))
		tt1 := f.Add(d, f.Xor(w[j], w[j+4]), mix(vec.Majority, a, b, c), f.Xor(ss1, a12))
		s = []*vec.Word{tt1, a, f.Rotl(b, 9), c, p0, e, f.Rotl(ff, 19), g}
	}
	return vec.Zip(s, state, f.Xor)
}
