// Package failover keeps a rig on the best pool that works.
//
// A pool is alive once it has delivered a job, which a source does only after its login. Pools
// above the one in use are retried in the background; those below it are left unconnected.
package failover

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/sdk"
)

// Config is what holds for all pools of a Group.
type Config struct {
	// Log may be nil.
	Log hclog.Logger
	// MaxFailures ends Run once every pool has failed that many times in a row. 0 is no limit.
	MaxFailures int
	// RetryPause, with some jitter, replaces the growing pause between attempts on a pool.
	RetryPause time.Duration
	// Hashrate gives the speed to report to the pool in use. It may be nil.
	Hashrate func() float64
}

// Pool is a pool or a node.
type Pool struct {
	Options source.Options
	// Algorithm names what Source was made for. With Options, it is the pool's identity.
	Algorithm string
	Source    source.Source
}

// Same reports whether one connection serves both pools.
func (p Pool) Same(other Pool) bool {
	return p.Options == other.Options && p.Algorithm == other.Algorithm
}

// Sink is told what to mine. Its methods are called in order from one goroutine, and must not block.
type Sink interface {
	// Job replaces the work. The first job after a failure is clean. After a planned switch it is
	// not, as the earlier pool stays connected for its last shares. A return to a pool that is
	// still connected gives its latest job again.
	Job(Pool, source.Job)
	// Idle voids all jobs: there is no valid work until the next Job.
	Idle()
}

// Status is how one pool is doing.
type Status struct {
	Pool Pool
	// Connecting is set from the start of an attempt until its first job, and Alive from then on.
	Connecting, Alive bool
	// Active marks the pool that is being mined on.
	Active bool
	// LastError ended the latest connection or attempt. It is nil once the pool is alive again.
	LastError error
	// Disconnects counts the times that the pool was alive and failed.
	Disconnects int
}

// Group is a list of pools in order of preference. It is safe for concurrent use.
type Group struct {
	config Config
	// changed wakes Run to look at the members again.
	changed    chan struct{}
	goroutines sync.WaitGroup

	mu      sync.Mutex
	members []*member
	// chosen is the operator's pick, which goes before all others. It may be nil.
	chosen *member
	// retired members have left the list, and stay only until their connections have ended.
	retired []*member
	// active is the connection whose job the sink has, or nil if the sink is idle.
	active *connection
}

// New returns a group that connects to nothing until it is run.
func New(config Config, pools []Pool) *Group {
	if config.Log == nil {
		config.Log = hclog.NewNullLogger()
	}
	g := &Group{config: config, changed: make(chan struct{}, 1)}
	g.Replace(pools)
	return g
}

// Replace sets a new list. A pool that was in the old list keeps its connection. A pick made by
// Switch is forgotten if the list differs.
func (g *Group) Replace(pools []Pool) {
	g.update(func() {
		spare := slices.Concat(g.members, g.retired)
		members := make([]*member, len(pools))
		for i, pool := range pools {
			if at := slices.IndexFunc(spare, func(m *member) bool { return m.pool.Same(pool) }); at >= 0 {
				members[i] = spare[at]
				members[i].pool = pool
				spare = slices.Delete(spare, at, at+1)
			} else {
				members[i] = newMember(pool, g.config.RetryPause)
			}
		}
		if !slices.Equal(members, g.members) {
			g.chosen = nil
		}
		g.members, g.retired = members, spare
	})
}

// Switch puts the pool at that index, counting from 0, before all others, and tries it at once.
// Mining moves when it is alive.
func (g *Group) Switch(index int) (err error) {
	g.update(func() {
		if index < 0 || index >= len(g.members) {
			err = fmt.Errorf("there is no pool %d: they are numbered from 0 to %d", index, len(g.members)-1)
			return
		}
		g.chosen = g.members[index]
		g.chosen.forgive()
	})
	return err
}

// Refuse says that no device can work on the pool's jobs with this set-up. The pool stays
// connected, but comes after all others for as long as it sends such jobs.
func (g *Group) Refuse(pool Pool, setup sdk.Setup) {
	g.update(func() {
		for _, m := range g.members {
			if m.pool.Same(pool) {
				m.refused = &setup
			}
		}
	})
}

// Status returns each pool's status, in the order of the list.
func (g *Group) Status() []Status {
	g.mu.Lock()
	defer g.mu.Unlock()
	statuses := make([]Status, len(g.members))
	for i, m := range g.members {
		statuses[i] = Status{
			Pool:        m.pool,
			Connecting:  m.connection != nil && !m.alive(),
			Alive:       m.alive(),
			Active:      m.alive() && m.connection == g.active,
			LastError:   m.lastError,
			Disconnects: m.disconnects,
		}
	}
	return statuses
}

// Run feeds the sink until ctx ends, and then returns nil, or until no pool is left to try. It
// closes every connection first. A Group runs once.
func (g *Group) Run(ctx context.Context, sink Sink) error {
	defer g.goroutines.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if g.config.Hashrate != nil {
		g.goroutines.Go(func() { g.reportHashrate(ctx) })
	}
	for ctx.Err() == nil {
		next := g.step(ctx)
		switch {
		case next.idle:
			sink.Idle()
		case next.job != nil:
			sink.Job(next.pool, *next.job)
		}
		if next.err != nil {
			return next.err
		}
		select {
		case <-ctx.Done():
		case <-g.changed:
		case <-next.alarm.ring():
		}
	}
	return nil
}

// reportHashrate tells the pool in use the rig's speed, if its dialect has a way to.
func (g *Group) reportHashrate(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(reportInterval):
		}
		var reporter source.HashrateReporter
		g.mu.Lock()
		if g.active != nil {
			reporter, _ = g.active.job.Template.(source.HashrateReporter)
		}
		g.mu.Unlock()
		if reporter != nil {
			reporter.ReportHashrate(ctx, g.config.Hashrate())
		}
	}
}

// update makes a change under the lock, and has Run look at it.
func (g *Group) update(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
	select {
	case g.changed <- struct{}{}:
	default:
	}
}
