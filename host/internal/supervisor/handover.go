package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/adit-miner/adit/host/internal/state"
)

// ErrNotRunning is the answer to a replacement for a program that the device is not running.
var ErrNotRunning = errors.New("the device is not running the algorithm")

type replacement struct {
	ctx     context.Context
	program *Program
	result  chan<- error
}

// Replace moves the device to another program with the same Key. After an error, the plugin that
// was mining still is. The Supervisor must be running until ctx ends.
func (s *Supervisor) Replace(ctx context.Context, program *Program) error {
	result := make(chan error, 1)
	select {
	case s.replacements <- replacement{ctx, program, result}:
		return <-result
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// handOver tries a replacement beside the incumbent, and returns the session that has the device
// afterwards. The incumbent's file may be gone, so its process is kept until the trial is over.
func (t *tenure) handOver(incumbent *session, request replacement) (*session, error) {
	if request.program.key != incumbent.program.key {
		return incumbent, ErrNotRunning
	}
	trial := t.start(request.program, incumbent.view)
	if err := t.try(request.ctx, trial, incumbent); err != nil {
		incumbent.hold(false)
		trial.stop()
		<-trial.done
		return incumbent, fmt.Errorf("device %s stays with the old plugin: %w", t.first.Device.Label(), err)
	}
	incumbent.stop()
	<-incumbent.done
	t.log.Info("the replacement has taken over", "plugin", trial.program.Plugin, "version", trial.program.Version)
	return trial, nil
}

// try lets the incumbent mine until the trial needs the device to itself, to tune or to hash.
func (t *tenure) try(ctx context.Context, trial, incumbent *session) error {
	couldMine := incumbent.current().status != state.Refused
	busy, settled := trial.busy.Done(), trial.settled.Done()
	var probationOver <-chan time.Time
	for {
		select {
		case <-busy:
			busy = nil
			incumbent.hold(true)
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
