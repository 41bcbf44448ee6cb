package chaintest

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/cpu"
)

// Routines holds each routine that this processor can run to its stage's reference. Unlike
// [Answers], which includes it, it needs no vectors.
func Routines(t *testing.T, c chain.Chain) {
	for i, stage := range c.Stages() {
		for _, routine := range runnable(stage) {
			t.Run(stage.Name+"/"+routine.Name, func(t *testing.T) { checkRoutine(t, stage, routine, i == 0) })
		}
	}
}

func runnable(stage chain.Stage) (routines []chain.Routine) {
	for _, routine := range stage.Routines {
		if routine.RunsAt(cpu.Levels()[0]) {
			routines = append(routines, routine)
		}
	}
	return routines
}

const checkedBatches = 16

func checkRoutine(t *testing.T, stage chain.Stage, routine chain.Routine, isHead bool) {
	random := rand.NewChaCha8([32]byte{})
	reference := chain.Stage{Hash: stage.Hash}.Routine(cpu.Portable)
	for batch := range checkedBatches {
		var header [sdk.HeaderSize]byte
		var got chain.Batch
		_, _ = random.Read(header[:])
		for i := range got {
			_, _ = random.Read(got[i][:])
		}
		first := uint32(random.Uint64())
		if batch == 0 {
			// The extremes: nonces that wrap, and values of no bits and of all.
			first = math.MaxUint32 - 5
			for i := range chain.ValueSize {
				got[0][i], got[1][i] = 0, 0xff
			}
		}
		want := got
		run(routine, isHead, &got, &header, first)
		run(reference, isHead, &want, &header, first)
		for i := range got {
			if got[i] != want[i] {
				t.Fatalf("value %d of batch %d is\n%x, not\n%x", i, batch, got[i], want[i])
			}
		}
	}
}

func run(routine chain.Routine, isHead bool, values *chain.Batch, header *[sdk.HeaderSize]byte, first uint32) {
	if isHead {
		routine.Start(values, header, first)
	} else {
		routine.Hash(values)
	}
}

// traceBatch returns the header's value after each stage, from the last place of a batch.
func traceBatch(c chain.Chain, level cpu.Level, header []byte) (trace []chain.Value) {
	const place = chain.BatchSize - 1
	var values chain.Batch
	first := binary.LittleEndian.Uint32(header[sdk.NonceOffset:]) - place
	for i, stage := range c.Stages() {
		run(stage.Routine(level), i == 0, &values, (*[sdk.HeaderSize]byte)(header), first)
		trace = append(trace, values[place])
	}
	return trace
}

// timeRoutines runs the stages in turn, since in mining each finds the caches full of the others.
// It reports each one's best time, which other work on the machine does not affect.
func timeRoutines(b *testing.B, c chain.Chain) {
	stages := c.Stages()
	for _, level := range cpu.Levels() {
		b.Run(string(level), func(b *testing.B) {
			routines, best := make([]chain.Routine, len(stages)), make([]time.Duration, len(stages))
			for i, stage := range stages {
				routines[i], best[i] = stage.Routine(level), math.MaxInt64
			}
			values, header := new(chain.Batch), new([sdk.HeaderSize]byte)
			for first := uint32(0); b.Loop(); first += chain.BatchSize {
				for i, routine := range routines {
					began := time.Now()
					run(routine, i == 0, values, header, first)
					best[i] = min(best[i], time.Since(began))
				}
			}
			for i, stage := range stages {
				b.ReportMetric(float64(best[i])/chain.BatchSize, stage.Name+"-ns/hash")
			}
		})
	}
}
