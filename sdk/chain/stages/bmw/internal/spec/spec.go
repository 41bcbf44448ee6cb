// Package spec holds the constants of Blue Midnight Wish 512, for the reference and the generator.
package spec

// Block is a message block or a state.
type Block = [16]uint64

// Padding is the block of a 64-byte value, with zeros in the value's place.
var Padding = Block{8: 0x80, 15: 512}

// States are those into which the message is compressed, and then the result of that.
var States = func() (states [2]Block) {
	for i := range uint64(16) {
		states[0][i] = 0x8081828384858687 + i*0x0808080808080808
		states[1][i] = 0xaaaaaaaaaaaaaaa0 + i
	}
	return states
}()

// Constant returns that of a step of the expansion.
func Constant(step int) uint64 { return uint64(step+16) * 0x0555555555555555 }

// Diffusion lists the words that are added and subtracted to make each of the first sixteen.
var Diffusion = [16]struct{ Plus, Minus []int }{
	{[]int{5, 10, 13, 14}, []int{7}},
	{[]int{6, 11, 14}, []int{8, 15}},
	{[]int{0, 7, 9, 15}, []int{12}},
	{[]int{0, 8, 13}, []int{1, 10}},
	{[]int{1, 2, 9}, []int{11, 14}},
	{[]int{3, 10, 15}, []int{2, 12}},
	{[]int{4, 13}, []int{0, 3, 11}},
	{[]int{1}, []int{4, 5, 12, 14}},
	{[]int{2, 13}, []int{5, 6, 15}},
	{[]int{0, 6, 14}, []int{3, 7}},
	{[]int{8, 15}, []int{1, 4, 7}},
	{[]int{8, 9}, []int{0, 2, 5}},
	{[]int{1, 3, 10}, []int{6, 9}},
	{[]int{2, 4, 7, 10, 11}, nil},
	{[]int{3, 8}, []int{5, 11, 12}},
	{[]int{12, 13}, []int{4, 6, 9}},
}

// Spreads are the shifts and rotations of the functions s0 to s3.
var Spreads = [4]struct{ Right, Left, Near, Far int }{{1, 3, 4, 37}, {1, 2, 13, 43}, {2, 1, 19, 53}, {2, 2, 28, 59}}

// Turns are those of the second kind of expansion.
var Turns = [14]int{0, 5, 0, 11, 0, 27, 0, 32, 0, 37, 0, 43, 0, 53}

// The folding shifts three kinds of term. A positive count is to the left.
var (
	HighShifts = [8]int{5, -7, -5, -1, -3, 6, -4, -11}
	WordShifts = [8]int{-5, 8, 5, 5, 0, -6, 6, 2}
	LowShifts  = [8]int{8, -6, 6, 4, -3, -4, -7, -2}
)
