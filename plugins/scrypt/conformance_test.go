package scrypt

import (
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, Plugin()) }

func TestVectors(t *testing.T) { plugintest.Vectors(t, Plugin(), "scrypt.json") }

var gpus = plugintest.Backends(sdk.CUDA, sdk.OpenCL)

// Each has a kernel of its own, and neither gap divides N.
func TestConformanceWithGap(t *testing.T)     { runWithGap(t, "3") }
func TestConformanceWithWideGap(t *testing.T) { runWithGap(t, "7") }

func runWithGap(t *testing.T, gap string) {
	t.Helper()
	plugintest.Run(t, Plugin(), gpus, plugintest.Param("n", "64"), plugintest.Param("lookup-gap", gap))
}

// Whole tables for the fewest threads would take 128 MiB, and a buffer holds a group's at most.
func TestLittleMemory(t *testing.T) {
	plugintest.Run(t, Plugin(), plugintest.RealGPUs(), plugintest.Param("n", "16384"), plugintest.Ranges(0, 300),
		plugintest.Param(gpu.MemoryLimitParameter, "100"), plugintest.Param(gpu.BufferLimitParameter, "16"))
}

func TestPoolsScaleItsDifficulty(t *testing.T) {
	if got := Plugin().Algorithms[0].DifficultyMultiplier; got != 1<<16 {
		t.Errorf("the multiplier is %v", got)
	}
}
