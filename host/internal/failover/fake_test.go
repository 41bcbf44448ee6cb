package failover_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/adit-miner/adit/host/internal/failover"
	"github.com/adit-miner/adit/host/internal/source"
)

var errClosed = errors.New("closed")

// behaviour is what a fake pool does with a new connection.
type behaviour func(ctx context.Context, p *fakePool, deliver func(source.Job)) error

// works delivers a job, and then whatever the test sends, until it is dropped.
func works(ctx context.Context, p *fakePool, deliver func(source.Job)) error {
	deliver(source.Job{ID: "1", Clean: true, Template: p})
	for {
		select {
		case job := <-p.jobs:
			deliver(job)
		case err := <-p.drops:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func hangs(ctx context.Context, _ *fakePool, _ func(source.Job)) error {
	<-ctx.Done()
	return ctx.Err()
}

func fails(err error) behaviour {
	return func(context.Context, *fakePool, func(source.Job)) error { return err }
}

// flaps delivers a job and fails a second later.
func flaps(_ context.Context, _ *fakePool, deliver func(source.Job)) error {
	deliver(source.Job{ID: "1", Clean: true})
	time.Sleep(time.Second)
	return errClosed
}

type fakePool struct {
	source.Template
	name  string
	jobs  chan source.Job
	drops chan error

	mu        sync.Mutex
	behaviour behaviour
	attempts  []time.Time
	open      int
	reported  float64
}

func fake(name string, b behaviour) *fakePool {
	return &fakePool{name: name, behaviour: b, jobs: make(chan source.Job), drops: make(chan error)}
}

func (p *fakePool) Run(ctx context.Context, deliver func(source.Job)) error {
	var b behaviour
	p.locked(func() { b, p.attempts, p.open = p.behaviour, append(p.attempts, time.Now()), p.open+1 })
	defer p.locked(func() { p.open-- })
	return b(ctx, p, deliver)
}

func (p *fakePool) ReportHashrate(_ context.Context, rate float64) {
	p.locked(func() { p.reported = rate })
}

func (p *fakePool) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func (p *fakePool) set(b behaviour) { p.locked(func() { p.behaviour = b }) }

// crash drops the connection, and meets later ones with that behaviour.
func (p *fakePool) crash(b behaviour) {
	p.set(b)
	p.drops <- errClosed
}

// pauses returns the times between attempts.
func (p *fakePool) pauses() (pauses []time.Duration) {
	p.locked(func() {
		for i := 1; i < len(p.attempts); i++ {
			pauses = append(pauses, p.attempts[i].Sub(p.attempts[i-1]))
		}
	})
	return pauses
}

func (p *fakePool) want(t *testing.T, attempts, open int) {
	t.Helper()
	synctest.Wait()
	p.locked(func() {
		if len(p.attempts) != attempts || p.open != open {
			t.Errorf("%s has had %d connections and has %d, want %d and %d", p.name, len(p.attempts), p.open, attempts, open)
		}
	})
}

func list(fakes ...*fakePool) []failover.Pool {
	var pools []failover.Pool
	for _, p := range fakes {
		pools = append(pools, failover.Pool{Options: source.Options{URL: source.URL{Host: p.name}}, Algorithm: p.name, Source: p})
	}
	return pools
}

// rig is a running group and its sink, which notes a job as POOL/ID, with a ! if it is clean.
type rig struct {
	*failover.Group
	t     *testing.T
	ended chan error
	// busy blocks the sink while it is held.
	busy chan struct{}

	mu     sync.Mutex
	events []string
}

func run(t *testing.T, config failover.Config, pools ...*fakePool) *rig {
	r := &rig{Group: failover.New(config, list(pools...)), t: t, ended: make(chan error, 1), busy: make(chan struct{}, 1)}
	var running sync.WaitGroup
	running.Go(func() { r.ended <- r.Run(t.Context(), r) })
	t.Cleanup(running.Wait)
	return r
}

func (r *rig) Job(pool failover.Pool, job source.Job) {
	event := fmt.Sprintf("%s/%s", pool.Algorithm, job.ID)
	if job.Clean {
		event += "!"
	}
	r.note(event)
}

func (r *rig) Idle() { r.note("idle") }

func (r *rig) note(event string) {
	r.busy <- struct{}{}
	<-r.busy
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, event)
}

// after lets the time pass, and returns the events since the last call.
func (r *rig) after(d time.Duration) []string {
	synctest.Sleep(d)
	r.mu.Lock()
	defer r.mu.Unlock()
	events := r.events
	r.events = nil
	return events
}

// want checks the events within that time.
func (r *rig) want(d time.Duration, events string) {
	r.t.Helper()
	if got := strings.Join(r.after(d), " "); got != events {
		r.t.Errorf("got %q, want %q", got, events)
	}
}
