// This program generates the vector code of SHA-512.
package main

import (
	"slices"

	"github.com/adit-miner/adit/sdk/chain/stages/internal/irrational"
	"github.com/adit-miner/adit/sdk/cpu/_asm/stage"
	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

const (
	rounds = 80
	// unroll is the length of the message schedule's window, which a pass thus replaces whole.
	unroll = 16
)

func main() { stage.Generate(func(isa vec.ISA) { stage.Hash(isa, isa.Lanes64(), hash) }) }

func hash(f *vec.Func, values stage.Values) {
	initial := f.Consts64(irrational.PrimeRoots(2, 8)...)
	block := f.Local(unroll)
	f.Store(block, slices.Concat(vec.Map(stage.Load64(f, values), f.ByteSwap64), f.Consts64(1<<63, 0, 0, 0, 0, 0, 0, 8*stage.ValueSize))...)
	constants := f.Cursor(vec.Table(irrational.PrimeRoots(3, rounds)))
	state := f.Iterate(rounds/unroll, initial, func(s []*vec.Word) []*vec.Word {
		w := f.LoadArray(block, unroll)
		for t := range unroll {
			s = round(f, s, f.Add64(w[t], f.Broadcast64(constants.Offset(8*t))))
			sigma0 := f.Xor(f.Rotr64(w[t+1], 1), f.Rotr64(w[t+1], 8), f.Shift64(w[t+1], -7))
			sigma1 := f.Xor(f.Rotr64(w[t+14], 19), f.Rotr64(w[t+14], 61), f.Shift64(w[t+14], -6))
			f.Store(f.At(block, t), f.Add64(w[t], sigma0, w[t+9], sigma1))
			w = append(w, f.Load(f.At(block, t)))
		}
		f.Advance(constants, 8*unroll)
		return s
	})
	stage.Store64(f, values, vec.Map(vec.Zip(state, initial, f.Add64), f.ByteSwap64))
}

func round(f *vec.Func, s []*vec.Word, input *vec.Word) []*vec.Word {
	a, e := s[0], s[4]
	t1 := f.Add64(input, s[7], f.Logic(vec.Choose, e, s[5], s[6]), f.Xor(f.Rotr64(e, 14), f.Rotr64(e, 18), f.Rotr64(e, 41)))
	t2 := f.Add64(f.Logic(vec.Majority, a, s[1], s[2]), f.Xor(f.Rotr64(a, 28), f.Rotr64(a, 34), f.Rotr64(a, 39)))
	return []*vec.Word{f.Add64(t1, t2), a, s[1], s[2], f.Add64(t1, s[3]), e, s[5], s[6]}
}
