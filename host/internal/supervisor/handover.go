package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

// ErrNotRunning is the answer to a replacement for a program that the device is not running.
var ErrNotRunning = errors.New("the device is not running the algorithm")

// leastShare of the old rate is what a replacement must reach untuned, in the memory that the old
// plugin leaves. Below that, a pause of seconds is cheaper than the hashes lost from then on.
const leastShare = 0.9

// outOfMemory goes by the words, which are all that a shared object can give. They are CUDA's too.
var outOfMemory = regexp.MustCompile(`(?i)out of (device )?memory`)

type replacement struct {
	ctx     context.Context
	program *Program
	result  chan<- error
}

// Replace moves the device to another program with the same Key. After an error, the device
// mines with the program that it had. The Supervisor must be running until ctx ends.
func (s *Supervisor) Replace(ctx context.Context, program *Program) error {
	result := make(chan error, 1)
	select {
	case s.replacements <- replacement{ctx, program, result}:
		return <-result
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// handOver tries a replacement, and returns the session that has the device afterwards.
func (t *tenure) handOver(incumbent *session, request replacement) (*session, error) {
	if request.program.key != incumbent.program.key {
		return incumbent, ErrNotRunning
	}
	next, err := t.tryBeside(incumbent, request)
	if next == nil {
		t.log.Info("stopping the old plugin, to try the replacement with the device to itself", "reason", err)
		next, err = t.tryAlone(incumbent, request)
	}
	if err != nil {
		return next, fmt.Errorf("device %s stays with the old plugin: %w", t.first.Device.Label(), err)
	}
	t.log.Info("the replacement has taken over", "plugin", next.program.Plugin, "version", next.program.Version)
	return next, nil
}

// tryBeside keeps the incumbent's process until the trial is over, so that neither outcome costs
// hashing. It returns no session if the haste or the sharing may be what held the trial back.
func (t *tenure) tryBeside(incumbent *session, request replacement) (*session, error) {
	isGPU := incumbent.view.Backend != sdk.CPU
	trial := newSession(t, request.program, incumbent.view)
	// A GPU takes seconds to tune. The CPU takes a moment, and has no cache to fall back on.
	trial.skipTuning = isGPU
	err := t.try(request.ctx, t.launch(trial), incumbent)
	share := trial.current().measured.Rate() / incumbent.current().measured.Rate()
	switch {
	case err == nil && isGPU && 0 < share && share < leastShare:
		trial.end()
		return nil, fmt.Errorf("it reaches %.0f%% of the old rate", 100*share)
	case err == nil:
		incumbent.end()
		return trial, nil
	case outOfMemory.MatchString(err.Error()):
		trial.end()
		return nil, err
	}
	incumbent.hold(false)
	trial.end()
	return incumbent, err
}

// tryAlone starts the replacement as on a first start, and the incumbent's program again if it fails.
func (t *tenure) tryAlone(incumbent *session, request replacement) (*session, error) {
	incumbent.end()
	trial := t.start(request.program, incumbent.view)
	if err := t.try(request.ctx, trial, incumbent); err != nil {
		trial.end()
		return t.start(incumbent.program, incumbent.view), err
	}
	return trial, nil
}

// try lets the incumbent mine until the trial needs the device to itself, to tune or to hash.
func (t *tenure) try(ctx context.Context, trial, incumbent *session) error {
	couldMine := incumbent.current().status != state.Refused
	busy, settled, alone := trial.busy.Done(), trial.settled.Done(), incumbent.done
	var probationOver, overdue <-chan time.Time
	for {
		select {
		case <-busy:
			busy, overdue = nil, cmp.Or(overdue, time.After(t.config.Timing.Standstill))
			incumbent.hold(true)
		case <-alone:
			alone, overdue = nil, cmp.Or(overdue, time.After(t.config.Timing.Standstill))
		case <-overdue:
			return fmt.Errorf("it has kept the device idle for %v", t.config.Timing.Standstill)
		case <-settled:
			settled, probationOver = nil, time.After(t.config.Timing.Probation)
		case <-probationOver:
			if doing := trial.current(); doing.status == state.Refused && couldMine {
				return errors.New("it refuses the current job: " + doing.reason)
			}
			return nil
		case <-trial.done:
			return cmp.Or(trial.err, ErrNotRunning)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
