package rig

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/adit-miner/adit/host/internal/dispatch"
	"github.com/adit-miner/adit/host/internal/failover"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/state"
)

// pool is a configured pool and its record. The rig's lock guards it.
type pool struct {
	Pool
	tally state.Tally
	jobs  uint64
	// latest is the last job that was mined.
	latest source.Job
}

func (p *pool) forFailover() failover.Pool {
	return failover.Pool{Options: p.Options, Algorithm: p.Algorithm.Key(), Source: p.Source}
}

// group is the devices that share a list of pools, and so a job. The rig's lock guards it.
type group struct {
	rig      *Rig
	failover *failover.Group
	ctx      context.Context
	end      context.CancelFunc
	launch   sync.Once

	pools   []*pool
	devices []*device
	// job is nil while no pool has work. It came from pool, whose algorithm the devices stay on.
	job  *dispatch.Job
	pool *pool
	// void is closed to make all the jobs so far stale.
	void chan struct{}
}

func (r *Rig) newGroup() *group {
	g := &group{rig: r, void: make(chan struct{})}
	g.ctx, g.end = context.WithCancel(r.connected)
	config := r.failover
	config.Log, config.Hashrate = r.log, g.rate
	g.failover = failover.New(config, nil)
	return g
}

func (g *group) run() {
	err := g.failover.Run(g.ctx, g)
	g.Idle()
	if err != nil {
		g.rig.stopMining(fmt.Errorf("no pool is left to try: %w", err))
	}
}

// Job is [failover.Sink].
func (g *group) Job(from failover.Pool, job source.Job) {
	g.rig.mu.Lock()
	defer g.rig.mu.Unlock()
	if job.Clean {
		g.voidJobs()
	}
	g.pool = g.rig.pools[poolID{from.Options, from.Algorithm}]
	g.pool.jobs++
	g.pool.latest = job
	g.job = g.rig.ledger.Open(job, g.void, &g.pool.tally)
	g.direct()
	g.rig.log.Debug("new job", "pool", from.Options.String(), "job", job.ID, "difficulty", job.Difficulty, "clean", job.Clean)
}

// Idle is [failover.Sink].
func (g *group) Idle() {
	g.rig.mu.Lock()
	defer g.rig.mu.Unlock()
	g.voidJobs()
	g.job = nil
	g.direct()
}

func (g *group) voidJobs() {
	close(g.void)
	g.void = make(chan struct{})
}

func (g *group) direct() {
	for _, d := range g.devices {
		d.direct()
	}
}

func (g *group) rate() (rate float64) {
	g.rig.mu.Lock()
	defer g.rig.mu.Unlock()
	for _, d := range g.devices {
		rate += d.Snapshot(time.Now()).Rate
	}
	return rate
}
