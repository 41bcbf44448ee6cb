package sm3

import (
	"testing"

	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/chaintest"
	"github.com/adit-miner/adit/sdk/plugintest"
)

func TestStageForm(t *testing.T) {
	plugintest.Run(t, Plugin(), plugintest.Algorithms("sm3"), plugintest.Param("form", "stage"))
}

func TestStageRoutines(t *testing.T) { chaintest.Routines(t, chain.Alone(stage)) }

func TestStageVectors(t *testing.T) { chaintest.StageVectors(t, stage, "sm3.json") }

func TestHSRVectors(t *testing.T) { plugintest.Vectors(t, Plugin(), "hsr.json") }

func TestHSRStages(t *testing.T) { chaintest.Vectors(t, hsr, "hsr.json") }

func BenchmarkHSRStages(b *testing.B) { chaintest.Benchmark(b, hsr) }
