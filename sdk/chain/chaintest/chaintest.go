// Package chaintest checks and times a chain stage by stage, which shows the stage at fault where
// package plugintest shows only a wrong digest. Subtests are named by back end, and the environment
// acts as it does there.
package chaintest

import (
	"encoding/hex"
	"slices"
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/cpu"
	"github.com/adit-miner/adit/sdk/plugintest"
)

// Vector is a header, and the value after each stage, from another implementation. All are in
// hexadecimal.
type Vector struct {
	Name, Input string
	Stages      []Output
}

// Output is the value after a stage.
type Output struct{ Name, Output string }

// Vectors runs [Answers] on a file in the folder that ADIT_VECTORS names, and skips without one.
// The file is a JSON object with a list of "vectors", each a [Vector].
func Vectors(t *testing.T, c chain.Chain, file string) {
	t.Helper()
	_, vectors := plugintest.ReadVectors[Vector](t, file)
	Answers(t, c, vectors)
}

// StageVectors is [Vectors] for a single stage. It takes the vectors that give a "stage_output".
func StageVectors(t *testing.T, stage chain.Stage, file string) {
	t.Helper()
	alone := chain.Alone(stage)
	_, all := plugintest.ReadVectors[struct {
		Name, Input string
		Output      string `json:"stage_output"`
	}](t, file)
	var vectors []Vector
	for _, v := range all {
		if v.Output != "" {
			header := hex.EncodeToString(make([]byte, sdk.HeaderSize-chain.ValueSize)) + v.Input
			vectors = append(vectors, Vector{v.Name, header, []Output{{alone.Stages()[0].Name, v.Input}, {stage.Name, v.Output}}})
		}
	}
	Answers(t, alone, vectors)
}

// Answers holds the reference, the CPU routines and each GPU back end to every value of the vectors.
func Answers(t *testing.T, c chain.Chain, vectors []Vector) {
	t.Helper()
	if len(vectors) == 0 {
		t.Fatal("there are no vectors")
	}
	check := func(t *testing.T, trace func(header []byte) []chain.Value) {
		for _, vector := range vectors {
			compare(t, c, vector, trace(sdk.MustHex(vector.Input)))
		}
	}
	t.Run("reference", func(t *testing.T) {
		check(t, func(message []byte) (values []chain.Value) {
			for _, stage := range c.Stages() {
				value := stage.Hash(message)
				values, message = append(values, value), value[:]
			}
			return values
		})
	})
	t.Run(sdk.CPU, func(t *testing.T) {
		Routines(t, c)
		for _, level := range cpu.Levels() {
			t.Run(string(level), func(t *testing.T) {
				check(t, func(header []byte) []chain.Value { return traceBatch(c, level, header) })
			})
		}
	})
	for _, d := range drivers {
		t.Run(d.Name(), func(t *testing.T) {
			p := open(t, d, c)
			check(t, func(header []byte) []chain.Value { return p.trace(t, header) })
		})
	}
}

// compare reports the first stage that is wrong, since all the later ones then are.
func compare(t *testing.T, c chain.Chain, vector Vector, values []chain.Value) {
	t.Helper()
	if !slices.EqualFunc(c.Stages(), vector.Stages, func(s chain.Stage, o Output) bool { return s.Name == o.Name }) {
		t.Fatalf("%s: the vector lists other stages than the chain has", vector.Name)
	}
	for i, want := range vector.Stages {
		if got := hex.EncodeToString(values[i][:]); got != want.Output {
			t.Errorf("%s: %s gives\n%s, not\n%s", vector.Name, want.Name, got, want.Output)
			return
		}
	}
}
