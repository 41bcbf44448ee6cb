package supervisor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

const (
	// A device is set aside at its maxFailures'th failure in a row, after about 25 s of pauses.
	// One that has never hashed gets fewer tries, so that a rig that cannot work says so at once.
	maxFailures      = 6
	maxStartFailures = 3
	pauseGrowth      = 3
)

// tenure is a device's time on one algorithm: a series of sessions, one after each failure.
type tenure struct {
	*Supervisor
	// ctx ends with the tenure; drain is the one that [Supervisor.Run] was given.
	ctx, drain context.Context
	// first holds the orders that began the tenure.
	first Orders
	log   hclog.Logger
	// views are the back ends to try. Once one has opened, it is the only one.
	views  []sdk.Device
	hashed bool
	// firstStall is how long a session's first hashes may take.
	firstStall time.Duration
}

// serve mines until the tenure ends or the device is set aside.
func (t *tenure) serve() {
	t.log = t.config.Log.With("device", t.first.Device.Label())
	var err error
	if t.views, err = t.first.Device.ViewsFor(t.first.Program.Info); err != nil {
		t.setAside(err)
		return
	}
	t.firstStall = t.config.Timing.Stall
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = t.config.Timing.Restart, pauseGrowth
	for failures := 1; ; failures++ {
		last := t.mine()
		if t.ctx.Err() != nil {
			return
		}
		t.noteFailure(last.err)
		if last.wasStable() {
			failures = 1
			pauses.Reset()
		}
		t.hashed = t.hashed || last.hashed != nil
		if !t.hashed && last.ready && errors.Is(last.err, errFrozen) {
			// It may only be slow: one memory-hard hash can take a GPU many seconds.
			t.firstStall = t.config.Timing.SlowBatch
		}
		if failures >= maxFailures || !t.hashed && (failures >= maxStartFailures || errors.Is(last.err, sdk.ErrInvalid)) {
			t.setAside(last.err)
			return
		}
		pause := pauses.NextBackOff()
		t.log.Warn("restarting the device's plugin", "error", last.err, "in", pause.Round(time.Millisecond))
		t.setStatus(state.Restarting, last.err.Error())
		if !t.rest(time.After(pause)) {
			return
		}
	}
}

// mine runs the device on the first back end that opens it, and returns the last session once
// that has ended.
func (t *tenure) mine() (last *session) {
	for i, view := range t.views {
		if i > 0 {
			t.log.Warn("the device did not open on "+t.views[i-1].Backend+"; using "+view.Backend, "error", last.err)
		}
		last = t.attend(t.start(t.program(), view))
		// The next back end is slower and would be kept, which a passing fault must not bring about.
		if !last.ready && t.ctx.Err() == nil && i+1 < len(t.views) {
			t.log.Debug("trying "+view.Backend+" once more", "error", last.err)
			last = t.attend(t.start(t.program(), view))
		}
		if last.ready {
			t.views = []sdk.Device{view}
		}
		if last.ready || t.ctx.Err() != nil {
			break
		}
	}
	return last
}

// program returns the newest program that the tenure can run.
func (t *tenure) program() *Program {
	if orders := t.currentOrders(); orders.sameProcess(t.first) {
		return orders.Program
	}
	return t.first.Program
}

// attend waits for the end of a session, or of the one that has taken over from it.
func (t *tenure) attend(current *session) *session {
	for {
		select {
		case <-current.done:
			return current
		case request := <-t.replacements:
			var err error
			current, err = t.handOver(current, request)
			request.result <- err
		}
	}
}

// rest waits with no plugin running, and reports false if the tenure ends first.
func (t *tenure) rest(until <-chan time.Time) bool {
	for {
		select {
		case <-until:
			return true
		case <-t.ctx.Done():
			return false
		case request := <-t.replacements:
			request.result <- ErrNotRunning
		}
	}
}

func (t *tenure) start(program *Program, view sdk.Device) *session {
	return t.launch(newSession(t, program, view))
}

func (t *tenure) launch(s *session) *session {
	t.mu.Lock()
	t.sessions = append(t.sessions, s)
	if len(t.sessions) == 1 {
		t.show(s.program, s.view)
		t.shown.Status, t.shown.Reason = state.Starting, ""
	}
	t.mu.Unlock()

	t.checking.Go(func() { s.checker.Run(t.drain) })
	go func() {
		defer close(s.done)
		s.err = s.run()
		t.mu.Lock()
		defer t.mu.Unlock()
		t.sessions = slices.DeleteFunc(t.sessions, func(other *session) bool { return other == s })
		if len(t.sessions) > 0 {
			t.show(t.sessions[0].program, t.sessions[0].view)
		}
	}()
	return s
}

func (t *tenure) noteFailure(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.shown.Restarts++
	t.shown.LastFailure = err.Error()
}

func (t *tenure) setAside(err error) {
	t.log.Error("setting the device aside", "error", err)
	t.setStatus(state.SetAside, err.Error())
	t.config.OnSetAside()
}

func (t *tenure) setStatus(status state.Status, reason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// New orders have set a status of their own.
	if t.ctx.Err() == nil {
		t.shown.Status, t.shown.Reason = status, reason
	}
}
