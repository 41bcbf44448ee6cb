package pluck

import (
	"testing"

	"github.com/adit-miner/adit/sdk/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, Plugin()) }

func TestVectors(t *testing.T) { plugintest.Vectors(t, Plugin(), "pluck.json") }

func TestPoolsScaleItsDifficulty(t *testing.T) {
	if got := Plugin().Algorithms[0].DifficultyMultiplier; got != 1<<16 {
		t.Errorf("the multiplier is %v", got)
	}
}
