package rig_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync"
	"testing"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/sdk"
)

// fakePool is a source that a test scripts. It fails the test on any share that is wrong or repeated.
type fakePool struct {
	t      *testing.T
	name   string
	period uint64
	// answer, if set, replaces the acceptance of a share. The shares are numbered from 0.
	answer func(ctx context.Context, share int) source.Verdict

	mu          sync.Mutex
	job         source.Job
	down        bool
	live        map[chan struct{}]func(source.Job)
	connections int
	shares      map[string]bool
	byJob       map[string]int
}

// fakeJob is its own template.
type fakeJob struct {
	pool           *fakePool
	id             string
	spaces, nonces uint64
	setup          sdk.Setup
	keepsEarlier   bool
	expired        chan struct{}
}

func endless(id string) fakeJob { return fakeJob{id: id, spaces: math.MaxUint64, nonces: 1 << 32} }

func (j fakeJob) Space(n uint64) (source.Space, bool) {
	if n >= j.spaces {
		return source.Space{}, false
	}
	data := make([]byte, sdk.HeaderSize)
	binary.LittleEndian.PutUint64(data, n)
	copy(data[8:], j.pool.name+"/"+j.id)
	return source.Space{Data: data, Count: j.nonces}, true
}

func (j fakeJob) Submit(ctx context.Context, n uint64, solution sdk.Solution) source.Verdict {
	p := j.pool
	space, _ := j.Space(n)
	if solution.Nonce >= j.nonces || solution.Nonce%p.period != 0 ||
		!solution.Equal(fakeHash(sdk.Header.Input(space.Data, solution.Nonce), p.period)) {
		p.t.Errorf("pool %s was sent the wrong solution %+v", p.name, solution)
	}
	key := fmt.Sprint(j.id, "/", n, "/", solution.Nonce)
	p.mu.Lock()
	if p.shares[key] {
		p.t.Errorf("pool %s was sent %s twice", p.name, key)
	}
	number := len(p.shares)
	p.shares[key] = true
	p.byJob[j.id]++
	p.mu.Unlock()
	if p.answer != nil {
		return p.answer(ctx, number)
	}
	return source.Verdict{Outcome: source.Accepted}
}

func (p *fakePool) Run(ctx context.Context, deliver func(source.Job)) error {
	dropped := make(chan struct{})
	p.mu.Lock()
	if p.down {
		p.mu.Unlock()
		return errors.New("connection refused")
	}
	p.connections++
	p.live[dropped] = deliver
	deliver(p.job)
	p.mu.Unlock()
	select {
	case <-dropped:
		return errors.New("connection closed")
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *fakePool) send(job fakeJob) {
	p.mu.Lock()
	defer p.mu.Unlock()
	job.pool = p
	p.job = source.Job{ID: job.id, Target: sdk.TargetOneIn(p.period), Setup: job.setup, Difficulty: 2, Clean: !job.keepsEarlier, Expired: job.expired, Template: job}
	for _, deliver := range p.live {
		deliver(p.job)
	}
}

// drop closes the connections, and refuses new ones if the pool is to stay down.
func (p *fakePool) drop(stayDown bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = stayDown
	for dropped := range p.live {
		close(dropped)
	}
	clear(p.live)
}

func (p *fakePool) received(job string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.byJob[job]
}

func (p *fakePool) connected() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.connections
}
