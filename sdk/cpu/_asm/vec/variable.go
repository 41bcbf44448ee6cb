package vec

import "github.com/mmcloughlin/avo/operand"

// Variable returns the address of a variable in the Go package that the code is generated for. It
// lets the code share a table that the reference computes.
func Variable(name string) operand.Mem {
	return operand.NewDataAddr(operand.Symbol{Name: "·" + name}, 0)
}

// BroadcastArray broadcasts each of some consecutive 32-bit words.
func (f *Func) BroadcastArray(array operand.Mem, count int) []*Word {
	words := make([]*Word, count)
	for i := range words {
		words[i] = f.Broadcast(array.Offset(4 * i))
	}
	return words
}

// StoreBroadcasts writes a vector for each of some consecutive 32-bit words, holding one at a time.
func (f *Func) StoreBroadcasts(to, from operand.Mem, count int) {
	for i := range count {
		f.Store(f.At(to, i), f.Broadcast(from.Offset(4*i)))
	}
}
