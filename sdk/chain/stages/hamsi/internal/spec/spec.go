// Package spec holds the shape of Hamsi-512, for the reference and the generator.
package spec

const (
	// Rounds follow each block but the last.
	Rounds = 6
	// FinalRounds follow the last.
	FinalRounds = 12
)

// DiffusedAgain lists the words that the diffusion takes after the diagonals.
var DiffusedAgain = [4][4]int{{0, 2, 5, 7}, {16, 19, 21, 22}, {9, 11, 12, 14}, {25, 26, 28, 31}}

// Places returns where the state holds word i of the expanded block and of the chaining value.
// Pairs of words alternate. The even rows begin with the block's, and the odd rows end in them.
func Places(i int) (block, chaining int) {
	block = i/2*4 + i%2 ^ i/4%2*2
	return block, block ^ 2
}
