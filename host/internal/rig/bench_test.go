package rig_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

// benchConfig's period gives winners that are frequent enough, and hard enough, for the target
// that a benchmark sets.
func (h *harness) benchConfig() rig.BenchConfig {
	return rig.BenchConfig{Algorithm: h.algorithm("fake", "1", 1<<10), Device: gpus(2e4)[0], Duration: 500 * time.Millisecond, Log: h.log}
}

func TestBenchMeasuresAfterTuning(t *testing.T) {
	h := newHarness(t)
	h.always("tuner", tuneSlowly)
	config := h.benchConfig()
	config.Weight = 1000
	var released time.Time
	config.Observe = func(d state.Device) {
		if d.Progress.Step == "tuning" && released.IsZero() {
			released = time.Now()
			h.write("released", "")
		}
	}
	result, err := rig.Bench(t.Context(), config)
	h.must(err)
	if result.Measured.Duration < config.Duration || result.Measured.Duration > time.Since(released) {
		t.Errorf("it measured for %v of the %v since tuning", result.Measured.Duration, time.Since(released))
	}
	if result.Rate != result.Measured.Rate() || result.Rate == 0 || result.Measured.Hashes%1000 != 0 {
		t.Errorf("the result is %+v", result)
	}
}

func TestBenchFails(t *testing.T) {
	t.Parallel()
	for reason, spoil := range map[string]func(*harness, *rig.BenchConfig){
		"invalid solutions": func(h *harness, _ *rig.BenchConfig) { h.always("gpu0", wrongDigest) },
		"invalid solution": func(h *harness, config *rig.BenchConfig) {
			config.Weight = 1000
			h.always("gpu0", wrongDigest)
		},
		"ordered to crash": func(h *harness, _ *rig.BenchConfig) { h.once("gpu0", crash) },
		"unknown seed":     func(_ *harness, c *rig.BenchConfig) { c.Setup.Seed = unknownSeed },
	} {
		t.Run(reason, func(t *testing.T) {
			h := newHarness(t)
			config := h.benchConfig()
			config.Duration = deadline
			spoil(h, &config)
			_, err := rig.Bench(t.Context(), config)
			h.wantIn(fmt.Sprint(err), reason)
		})
	}
}

func (h *harness) search(work sdk.Work) (nonces []uint64, err error) {
	work.Data, work.Target = make([]byte, sdk.HeaderSize), sdk.TargetOneIn(2)
	config := rig.SearchConfig{Algorithm: h.algorithm("fake", "1", 2), Device: gpus(1e9)[0], Work: work, Log: h.log}
	err = rig.Search(h.t.Context(), config, func(solutions []sdk.Solution) error {
		for _, solution := range solutions {
			nonces = append(nonces, solution.Nonce)
		}
		return nil
	})
	return nonces, err
}

func TestSearchFindsEveryWinnerInOrder(t *testing.T) {
	h := newHarness(t)
	h.always(sdk.CUDA, noOpen)
	const count = 70_001
	got, err := h.search(sdk.Work{Start: 1<<32 - count, Count: count})
	h.must(err)
	var want []uint64
	for nonce := uint64(1<<32 - count + 1); nonce < 1<<32; nonce += 2 {
		want = append(want, nonce)
	}
	if !slices.Equal(got, want) {
		t.Errorf("it found %d winners, which are not the %d that there are", len(got), len(want))
	}
	if strings.Contains(h.read("journal"), "tuned") {
		t.Error("it tuned the device")
	}
}

func TestSearchShowsASlowSetUp(t *testing.T) {
	h := newHarness(t)
	work := sdk.Work{Data: make([]byte, sdk.HeaderSize), Count: 1, Setup: sdk.Setup{Seed: slowSeed}}
	config := rig.SearchConfig{Algorithm: h.algorithm("fake", "1", 2), Device: gpus(1e9)[0], Work: work}
	config.OnProgress = func(progress client.Progress) {
		if progress.Step == "building" {
			h.write("released", "")
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), deadline)
	defer cancel()
	h.must(rig.Search(ctx, config, func([]sdk.Solution) error { return nil }))
}

func TestSearchRefuses(t *testing.T) {
	h := newHarness(t)
	for _, work := range []sdk.Work{{Start: 1<<32 - 1, Count: 2}, {Count: 1, Setup: sdk.Setup{Seed: unknownSeed}}} {
		if _, err := h.search(work); !errors.Is(err, sdk.ErrInvalid) {
			t.Errorf("%+v gives %v", work, err)
		}
	}
	for _, fault := range []string{outOfRange, duplicate, missedTarget, wrongDigest, wrongExtra} {
		h.once("gpu0", fault)
		nonces, err := h.search(sdk.Work{Count: 10})
		h.wantIn(fmt.Sprint(err), "the plugin returned nonce")
		if len(nonces) > 0 {
			t.Errorf("%s: %v were passed on", fault, nonces)
		}
	}
}
