// Package supervisor keeps one device mining. It runs the device's plugin process, feeds it,
// watches it, restarts it, and hands the device over to a replacement.
package supervisor

import (
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/dispatch"
	"github.com/adit-miner/adit/host/internal/state"
)

// Config is what a [Supervisor] needs for its whole life.
type Config struct {
	Timing Timing
	Log    hclog.Logger
	// OnHashes is called when the device finishes its first hashes, and OnSetAside each time that
	// it is set aside. Neither may block.
	OnHashes, OnSetAside func()
	// OnRefused is called when the device's plugin refuses the job that it was ordered to mine.
	OnRefused func(*dispatch.Job)
}

// Orders is what a device is to do now.
type Orders struct {
	Device Device
	// Program is nil for a device that is out of service. A running plugin is ended for a program
	// with another Key; one with the same Key serves from the next start.
	Program *Program
	// Job is nil while there is nothing to mine.
	Job *dispatch.Job
	// Pause, unless empty, is why the device must not mine.
	Pause string
}

// sameProcess reports whether a plugin process that was started for o can serve the other orders.
func (o Orders) sameProcess(other Orders) bool {
	if o.Program == nil || other.Program == nil {
		return o.Program == other.Program
	}
	return o.Program.key == other.Program.key && o.Device.equal(other.Device)
}

// Supervisor looks after one device, and keeps its counts across plugins and algorithms. It is
// safe for concurrent use.
type Supervisor struct {
	config       Config
	tally        state.Tally
	replacements chan replacement
	// checking counts the sessions whose solutions are not all settled.
	checking sync.WaitGroup

	mu     sync.Mutex
	orders Orders
	// endTenure stops the work that is being done under the present orders.
	endTenure context.CancelFunc
	// sessions holds the device's session and, during a handover, the one on trial after it.
	sessions []*session
	// shown is all of the snapshot that no session, meter or tally holds.
	shown state.Device
	meter state.Meter
}

// New returns a Supervisor of a device that is out of service.
func New(config Config) *Supervisor {
	return &Supervisor{config: config, replacements: make(chan replacement), endTenure: func() {}}
}

// Direct gives new orders. It does not wait for them to take effect.
func (s *Supervisor) Direct(orders Orders) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.orders.sameProcess(orders) {
		s.restart(orders)
	}
	s.orders = orders
	for _, session := range s.sessions {
		session.wake()
	}
}

// Revive gives a device that was set aside another try.
func (s *Supervisor) Revive() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shown.Status == state.SetAside {
		s.restart(s.orders)
	}
}

func (s *Supervisor) restart(orders Orders) {
	s.endTenure()
	if orders.Program != nil {
		s.show(orders.Program, orders.Device.Views[0])
		s.shown.Status, s.shown.Reason = state.Starting, ""
	}
}

func (s *Supervisor) currentOrders() Orders {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.orders
}

// noteRefusal passes on a session's refusal, unless that session is only on trial.
func (s *Supervisor) noteRefusal(by *session, job *dispatch.Job) {
	s.mu.Lock()
	inCharge := slices.Index(s.sessions, by) == 0
	s.mu.Unlock()
	if inCharge {
		s.config.OnRefused(job)
	}
}

// Run mines until ctx ends, and then returns once every solution has its outcome. It waits for
// checks and answers until drain ends.
func (s *Supervisor) Run(ctx, drain context.Context) {
	for ctx.Err() == nil {
		ctx, end := context.WithCancel(ctx)
		s.mu.Lock()
		s.endTenure = end
		orders := s.orders
		s.mu.Unlock()

		t := &tenure{Supervisor: s, ctx: ctx, drain: drain, first: orders}
		if orders.Program != nil {
			t.serve()
		}
		t.rest(nil)
		end()
	}
	s.mu.Lock()
	s.shown.Status, s.shown.Reason = state.Stopped, ""
	s.mu.Unlock()
	s.checking.Wait()
}
