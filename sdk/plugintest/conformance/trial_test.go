package conformance

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

// interruptLimit is for the plugins that are meant to miss it. The others get an hour.
const interruptLimit = 50 * time.Millisecond

// try returns the results up to the first failure.
func try(t *testing.T, f fault) []Result {
	self, _ := os.Executable()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var results []Result
	trial := Trial{
		Command:    client.Command{Path: self, Args: []string{string(f)}, Env: []string{"GORACE=atexit_sleep_ms=0"}},
		Info:       f.info(),
		SmallRange: 301, InterruptLimit: time.Hour,
		Report: func(result Result) {
			if ctx.Err() == nil {
				results = append(results, result)
			}
			if result.Err != nil && !errors.Is(result.Err, ErrNotTested) {
				stop()
			}
		},
	}
	switch f {
	case "has long batches", "ignores preemption":
		trial.InterruptLimit = interruptLimit
	case "hangs", "sends empty reports":
		trial.Patience = 3 * time.Second
	}
	trial.Run(ctx)
	return results
}

func TestSoundPluginPassesAndAbsentBackEndsAreNotTested(t *testing.T) {
	var passed, untested []string
	for _, result := range try(t, "none") {
		switch {
		case result.Err == nil:
			passed = append(passed, result.Check)
		case errors.Is(result.Err, ErrNotTested):
			untested = append(untested, result.Subject)
		default:
			t.Errorf("%s: %v", result.Check, result.Err)
		}
	}
	want := []string{"handshake", "known-answer", "open"}
	for _, check := range Checks {
		want = append(want, check.Name)
	}
	if want = append(want, "close", "clean-exit"); !slices.Equal(passed, want) || !slices.Equal(untested, []string{sdk.CUDA, sdk.OpenCL}) {
		t.Errorf("passed %q, and did not test %q", passed, untested)
	}
}

func TestEachCheckCanFail(t *testing.T) {
	cases := []struct {
		fault         fault
		check, advice string
	}{
		{"prints", "handshake", `it printed "hello"`},
		{"reverses its answer", "known-answer", "not reversed"},
		{"finds nothing", "open", "returns nothing for that nonce"},
		{"has another hash", "open", "its hash differs from the reference"},
		{"never lets the target win", "open", "equals the target"},
		{"rounds up", "ragged-ranges", "outside the range"},
		{"rounds down", "ragged-ranges", "5 of 37 winners were missed"},
		{"repeats", "ragged-ranges", "returned twice"},
		{"reverses digests", "ragged-ranges", "but the reference gives"},
		{"crashes", "ragged-ranges", "panic: out of bounds"},
		{"stops short of the last nonce", "end-of-nonces", "first nonce 4294967295"},
		{"wants less than the target", "exact-target", "at or below the target"},
		{"compares one word", "exact-target", "false winner"},
		{"inflates counts", "hash-counts", "2 hashes were reported for 1 nonces"},
		{"has long batches", "interruption", "after a new block"},
		{"ignores preemption", "interruption", "after a new block"},
		{"has room for 40", "overflowing-results", "were missed"},
		{"drops solutions at the limit", "solution-limit", "keep them all"},
		{"misses rare winners", "winners", "were missed"},
		{"claims speed", "full-speed", "are due"},
		{"cannot close", "close", "stuck"},
		{"lingers", "clean-exit", "did not exit"},
		// On a busy machine the patience may run out sooner, so any check will do.
		{"hangs", "", "said nothing new for"},
		{"sends empty reports", "", "said nothing new for"},
	}
	covered := map[string]bool{}
	for _, c := range cases {
		covered[c.check] = true
		t.Run(string(c.fault), func(t *testing.T) {
			t.Parallel()
			results := try(t, c.fault)
			last := results[len(results)-1]
			if !strings.HasPrefix(last.Check, c.check) || last.Err == nil || !strings.Contains(last.Err.Error(), c.advice) {
				t.Errorf("the trial ended at %s with %v; want %s with %q", last.Check, last.Err, c.check, c.advice)
			}
		})
	}
	for _, check := range Checks {
		if !covered[check.Name] {
			t.Errorf("no fault fails %s", check.Name)
		}
	}
}
