// Package spec holds the shape of SIMD-512, for the reference and the generator.
package spec

// Modulus is the size of the transform's field.
const Modulus = 257

// Powers are those of 41, whose order is 256.
var Powers = func() (list [256]int32) {
	list[0] = 1
	for i := 1; i < len(list); i++ {
		list[i] = list[i-1] * 41 % Modulus
	}
	return list
}()

// The first half of the expansion pairs neighbouring points of the transform, and the second half
// opposite ones. Each multiplies them by a factor.
const (
	NeighbourFactor = 185
	OppositeFactor  = 233
)

// RowOrder is the order in which the steps take the rows of the expansion.
var RowOrder = [32]int{
	4, 6, 0, 2, 7, 5, 3, 1, 15, 11, 12, 8, 9, 13, 10, 14,
	17, 18, 23, 20, 22, 21, 16, 19, 30, 24, 25, 31, 27, 29, 28, 26,
}

var (
	turns    = [4][4]int{{3, 23, 17, 27}, {28, 19, 22, 7}, {29, 9, 15, 5}, {4, 13, 10, 25}}
	partners = [7]int{1, 6, 2, 3, 5, 7, 4}
)

// Step says what sets one step apart from the others.
type Step struct {
	// FirstTurn rotates the register A, and SecondTurn the sum.
	FirstTurn, SecondTurn int
	// Partner is the XOR of the numbers of two ladders that exchange their rotated A.
	Partner int
	// Majority mixes A, B and C, or else A chooses between the others.
	Majority bool
}

// StepAt returns step n of 36. The last four feed the old state forward.
func StepAt(n int) Step {
	round := &turns[min(n/8, 3)]
	return Step{FirstTurn: round[n%4], SecondTurn: round[(n+1)%4], Partner: partners[n%7], Majority: n%8 >= 4}
}
