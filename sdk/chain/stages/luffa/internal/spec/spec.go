// Package spec holds the shape of Luffa-512, for the reference and the generator.
package spec

const (
	// Lanes is the number of 256-bit parts of the state.
	Lanes = 5
	// Steps is the length of a lane's permutation.
	Steps = 8
)
