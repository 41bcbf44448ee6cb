// Package fugue is Fugue-512, in its second-round version.
package fugue

import (
	"embed"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/fugue/internal/spec"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/aes"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/gf256"
	"github.com/adit-miner/adit/sdk/chain/stages/internal/words"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../include fugue.cl
//go:generate go run -modfile=../../../../asm.mod ./_asm

//go:embed *.cl *.ptx
var files embed.FS

// Stage hashes a 64-byte value.
var Stage = chain.Stage{
	Name: "fugue512", Hash: hash, Source: gpu.Source{Files: files, Main: "fugue.cl"}, Table: table,
	Routines: routines,
}

// state is a ring of columns, each with its first row in the lowest byte.
type state [spec.Columns]uint32

// mixed is the S-box and the matrix M for a byte of the first row.
var mixed = gf256.Table[uint32](aes.Field, &aes.SBox, spec.Factors[:]...)

func table() []uint32 { return slices.Concat(mixed[:], spec.Initial[:]) }

func hash(message []byte) chain.Value {
	m := [18]uint32{16: spec.Padding[0], spec.Padding[1]}
	words.Read32(binary.LittleEndian, m[:], message)
	s := state(spec.Initial)
	for _, word := range m {
		s[22] ^= s[0]
		s[0] = word
		s[8] ^= word
		s[1] ^= s[24]
		s[4] ^= s[27]
		s[7] ^= s[30]
		s.subrounds(spec.WordSubrounds)
	}
	s.subrounds(spec.FinalSubrounds)
	for range spec.ClosingRounds {
		for _, step := range &spec.ClosingSteps {
			s.spread(step.Targets)
			s.turn(int(step.Turn))
			s.superMix()
		}
	}
	s.spread(spec.ClosingSteps[0].Targets)
	return words.Value32(binary.LittleEndian, slices.Concat(s[1:5], s[9:13], s[18:22], s[27:31]))
}

func (s *state) subrounds(count int) {
	for range count {
		s.turn(3)
		words.Xor(s[:], s[4:7])
		words.Xor(s[spec.Columns/2:], s[4:7])
		s.superMix()
	}
}

func (s *state) spread(targets [4]int64) {
	for _, target := range targets {
		s[target] ^= s[0]
	}
}

func (s *state) turn(right int) {
	old := *s
	copy(s[copy(s[:], old[spec.Columns-right:]):], old[:])
}

// superMix substitutes the first four columns and multiplies them by M. To each row it adds the
// row's own sum off the diagonal, times a column of M. Then it shifts the rows as AES does.
func (s *state) superMix() {
	var byColumn, byRow [4]uint32
	for row := range 4 {
		for column := range 4 {
			product := bits.RotateLeft32(mixed[byte(s[column]>>(8*row))], 8*row)
			byColumn[column] ^= product
			if row != column {
				byRow[row] ^= product
			}
		}
	}
	for column := range 4 {
		var word uint32
		for row := range 4 {
			from := (column + row) % 4
			word |= uint32(byte(byColumn[from]>>(8*row))^byte(byRow[row]>>(8*from))) << (8 * row)
		}
		s[column] = word
	}
}
