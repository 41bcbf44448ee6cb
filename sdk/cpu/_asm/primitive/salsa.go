// Package primitive generates the functions that several algorithms are built from.
package primitive

import (
	"slices"

	"github.com/adit-miner/adit/sdk/cpu/_asm/vec"
)

// quarters lists the words of the four quarter rounds, first by columns and then by rows.
var quarters = [2][4][4]int{
	{{0, 4, 8, 12}, {5, 9, 13, 1}, {10, 14, 2, 6}, {15, 3, 7, 11}},
	{{0, 1, 2, 3}, {5, 6, 7, 4}, {10, 11, 8, 9}, {15, 12, 13, 14}},
}

// Salsa208 is the Salsa20/8 core of sixteen words, with its final addition.
func Salsa208(f *vec.Func, in []*vec.Word) []*vec.Word {
	x := slices.Clone(in)
	for round := range 8 {
		// The four quarter rounds advance together, since each is one chain of dependent steps.
		for step, rotation := range [4]int{7, 9, 13, 18} {
			for _, q := range quarters[round%2] {
				word := q[(step+1)%4]
				x[word] = f.XorRotl(x[word], f.Add(x[q[step]], x[q[(step+3)%4]]), rotation)
			}
		}
	}
	return vec.Zip(x, in, f.Add)
}
