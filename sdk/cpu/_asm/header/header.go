// Package header generates the two functions of a cpu.Kernel for a hash that is fast and needs
// no memory.
package header

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// prefixWords is the number of a header's words that come before the nonce.
const prefixWords = 19

// Prefix returns the words before the nonce, from the parameter named header.
func Prefix(f *vec.Func) []*vec.Word {
	header := Mem{Base: vec.Param("header")}
	words := make([]*vec.Word, prefixWords)
	for i := range words {
		words[i] = f.Invariant(header.Offset(4 * i))
	}
	return words
}

// Hash generates a cpu.HashFunc for one vector of nonces. The header's words and the digest's
// are little-endian.
func Hash(isa vec.ISA, digest func(f *vec.Func, prefix []*vec.Word, nonce *vec.Word) []*vec.Word) {
	f := vec.NewFunc(isa, "hash", "func(header *[80]byte, first uint32, scratch []byte, digests []uint32)",
		fmt.Sprintf("is a cpu.HashFunc of width %d.", isa.Lanes))
	digests := Mem{Base: Load(Param("digests").Base(), GP64())}
	f.Store(digests, digest(f, Prefix(f), f.Add(f.Broadcast(f.Param32("first")), f.LaneIndex()))...)
	f.End()
}

// Sieve generates a cpu.SieveFunc for groups of some width. The function is given a group's
// first nonce in every lane, and returns top words of which the least is the group's least.
func Sieve(isa vec.ISA, width int, tops func(f *vec.Func, prefix []*vec.Word, first *vec.Word) *vec.Word) {
	f := vec.NewFunc(isa, "sieve", "func(header *[80]byte, first uint32, groups int, top uint32) (losers int)",
		fmt.Sprintf("is a cpu.SieveFunc of width %d.", width))
	groups, losers := vec.Param("groups"), GP64()
	XORL(losers.As32(), losers.As32())
	first, top := f.Param32("first"), f.Invariant(f.Param32("top"))
	f.Loop(groups, func() {
		f.JumpIfAnyAtMost(tops(f, Prefix(f), f.Broadcast(first)), top, "done")
		f.Do(func() {
			ADDL(U32(width), first)
			INCQ(losers)
		})
	})
	f.Branch(func() {
		Label("done")
		Store(losers, ReturnIndex(0))
	})
	f.End()
}
