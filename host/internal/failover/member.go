package failover

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/sdk"
)

const (
	// headStart is how long a pool has to come alive before the next one is tried beside it.
	headStart = 1500 * time.Millisecond
	// firstJobTimeout ends an attempt that has brought no job.
	firstJobTimeout = 45 * time.Second
	// longestJob ends a connection to a pool that still talks but has stopped sending work, unless
	// the operator allows a longer silence.
	longestJob = 15 * time.Minute
	// The pause between attempts grows between these bounds, each give or take half. So a pool
	// that is back is found, and through its probation, within a minute.
	shortestPause = 500 * time.Millisecond
	longestPause  = 30 * time.Second
	// probation is how long a pool that has failed must stay alive to displace one that works.
	probation = 5 * time.Second
	// stableAfter is how long a connection must live for the pool's past to be forgotten.
	stableAfter = 30 * time.Second
	// linger keeps a connection that is no longer needed open for its last shares.
	linger = 10 * time.Second
	// freeRedirects in a row are followed at once. Any more count as failures.
	freeRedirects  = 3
	reportInterval = time.Minute
)

var errNotNeeded = errors.New("no longer needed")

// member is a pool and its record. The Group's lock guards it.
type member struct {
	pool Pool
	// connection is nil between attempts.
	connection *connection
	retryAt    time.Time
	pauses     *backoff.ExponentialBackOff
	// failures counts those since the pool was last alive.
	failures int
	// shaky and redirects are about the time since the last stable connection.
	shaky       bool
	redirects   int
	disconnects int
	lastError   error
	// refused is the latest set-up of this pool's that no device could work on, or nil.
	refused *sdk.Setup
}

// connection is one run of a source.
type connection struct {
	stop    context.CancelCauseFunc
	stopped bool
	started time.Time
	// aliveSince is zero until the first job, and unneededSince while the connection is needed.
	aliveSince, unneededSince time.Time
	// job is the latest, and fresh until the sink has had it.
	job   source.Job
	jobAt time.Time
	fresh bool
}

func newMember(pool Pool, fixedPause time.Duration) *member {
	pauses := &backoff.ExponentialBackOff{InitialInterval: shortestPause, MaxInterval: longestPause, Multiplier: 2, RandomizationFactor: 0.5}
	if fixedPause > 0 {
		pauses = &backoff.ExponentialBackOff{InitialInterval: fixedPause, MaxInterval: fixedPause, Multiplier: 1, RandomizationFactor: 0.1}
	}
	return &member{pool: pool, pauses: pauses}
}

func (m *member) alive() bool {
	return m.connection != nil && !m.connection.stopped && !m.connection.aliveSince.IsZero()
}

// useless reports whether the pool's latest job is one that no device can work on.
func (m *member) useless() bool {
	return m.alive() && m.refused != nil && m.refused.Equal(m.connection.job.Setup)
}

func (m *member) misconfigured() bool { return errors.Is(m.lastError, source.ErrMisconfigured) }

// forgive forgets what the pool's failures have cost it.
func (m *member) forgive() {
	m.pauses.Reset()
	m.retryAt, m.shaky, m.redirects, m.refused = time.Time{}, false, 0, nil
}

func (c *connection) end(reason error) {
	c.stopped = true
	c.stop(reason)
}

// connect starts an attempt on the member.
func (g *Group) connect(ctx context.Context, m *member) {
	attempt, stop := context.WithCancelCause(ctx)
	c := &connection{stop: stop, started: time.Now()}
	m.connection = c
	pool := m.pool
	g.config.Log.Debug("connecting", "pool", pool.Options.String())
	g.goroutines.Go(func() {
		err := pool.Source.Run(attempt, func(job source.Job) {
			g.update(func() { m.received(c, job) })
		})
		stop(err)
		g.update(func() {
			m.connection = nil
			if reason := context.Cause(attempt); ctx.Err() == nil && !errors.Is(reason, errNotNeeded) {
				g.ended(m, c, reason)
			}
		})
	})
}

// received keeps only the latest job, so that no queue grows when a pool floods.
func (m *member) received(c *connection, job source.Job) {
	if c.aliveSince.IsZero() {
		c.aliveSince = time.Now()
		m.failures, m.lastError = 0, nil
	}
	job.Clean = job.Clean || c.fresh && c.job.Clean
	c.job, c.jobAt, c.fresh = job, time.Now(), true
}

// ended records why a connection ended, and sets the time of the next attempt.
func (g *Group) ended(m *member, c *connection, reason error) {
	log := g.config.Log.With("pool", m.pool.Options.String())
	now, wasAlive := time.Now(), !c.aliveSince.IsZero()
	if wasAlive && now.Sub(c.aliveSince) >= stableAfter {
		m.forgive()
	}
	m.retryAt = now
	if redirect, ok := errors.AsType[*source.RedirectError](reason); ok {
		m.retryAt = now.Add(redirect.Wait)
		if m.redirects++; m.redirects <= freeRedirects {
			log.Info("following the pool's redirect", "to", redirect.Address, "wait", redirect.Wait)
			return
		}
		reason = fmt.Errorf("too many redirects in a row: %w", reason)
	}

	repeated := m.lastError != nil && m.lastError.Error() == reason.Error()
	m.lastError, m.shaky = reason, true
	m.failures++
	if m.misconfigured() {
		log.Error("giving up on the pool", "error", reason)
		return
	}
	// An attempt that hung has served its pause already.
	from, what := c.started, "cannot use the pool"
	if wasAlive {
		from, what = now, "lost the pool"
		m.disconnects++
	}
	if at := from.Add(m.pauses.NextBackOff()); at.After(m.retryAt) {
		m.retryAt = at
	}
	report := log.Warn
	if repeated && g.active != nil { // A rig on its fallback for a week need not say why every 30 s.
		report = log.Debug
	}
	report(what, "error", reason, "retry_in", m.retryAt.Sub(now).Round(100*time.Millisecond))
}
