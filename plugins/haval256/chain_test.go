package haval256

import (
	"testing"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/chaintest"
	"github.com/adit-miner/adit/sdk/plugintest"
)

func TestStageForm(t *testing.T) {
	plugintest.Run(t, Plugin(), plugintest.Algorithms("haval256"), plugintest.Param("form", "stage"))
}

func TestStageRoutines(t *testing.T) { chaintest.Routines(t, chain.Alone(stage)) }

func TestStageVectors(t *testing.T) { chaintest.StageVectors(t, stage, "haval256.json") }

func TestX17Vectors(t *testing.T) { plugintest.Vectors(t, Plugin(), "x17.json") }

func TestX17Stages(t *testing.T) { chaintest.Vectors(t, x17, "x17.json") }

func BenchmarkX17Stages(b *testing.B) { chaintest.Benchmark(b, x17) }
