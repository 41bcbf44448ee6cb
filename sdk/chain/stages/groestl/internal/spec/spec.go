// Package spec holds the constants of Grøstl-512, for the reference and the generator.
package spec

// Rounds is the number of rounds.
const Rounds = 14

// Permutation is what sets P and Q apart.
type Permutation struct {
	// The round constant is Flip in every column, and counts columns and rounds in one row.
	Flip       uint64
	CounterRow uint
	Shifts     [8]uint
}

// The two permutations.
var (
	P = Permutation{Shifts: [8]uint{0, 1, 2, 3, 4, 5, 6, 11}}
	Q = Permutation{Flip: 1<<64 - 1, CounterRow: 7, Shifts: [8]uint{1, 3, 5, 11, 0, 2, 4, 6}}
)
