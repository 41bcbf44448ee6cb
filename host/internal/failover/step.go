package failover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/adit-miner/adit/host/internal/source"
)

// decision is what Run must do after a step, outside the lock.
type decision struct {
	// The sink gets Idle, or the pool and job, or nothing.
	idle bool
	pool Pool
	job  *source.Job
	// err ends Run.
	err   error
	alarm alarm
}

// alarm finds the earliest time at which a step would decide otherwise.
type alarm struct{ now, at time.Time }

// passed reports whether the time has come, and otherwise sets the alarm no later than it.
func (a *alarm) passed(t time.Time) bool {
	if t.After(a.now) && (a.at.IsZero() || t.Before(a.at)) {
		a.at = t
	}
	return !t.After(a.now)
}

func (a *alarm) ring() <-chan time.Time {
	if a.at.IsZero() {
		return nil
	}
	return time.After(time.Until(a.at))
}

// step chooses the pool to mine on, and starts and stops connections to suit.
func (g *Group) step(ctx context.Context) decision {
	g.mu.Lock()
	defer g.mu.Unlock()
	next := decision{alarm: alarm{now: time.Now()}}
	g.retired = slices.DeleteFunc(g.retired, func(m *member) bool { return m.connection == nil })
	order := g.order()
	best := g.best(slices.DeleteFunc(slices.Concat(order, g.retired), (*member).useless), &next.alarm)

	wanted := order
	if at := slices.Index(order, best); at >= 0 {
		wanted = order[:at+1]
	}
	g.pursue(ctx, wanted, &next.alarm)
	for _, m := range slices.Concat(order[len(wanted):], g.retired) {
		dismiss(m.connection, &next.alarm)
	}

	if best == nil {
		best = g.best(order, &next.alarm) // a useless pool, whose job lets the devices say why they idle
	}
	if best != nil {
		next.pool, next.job = best.pool, g.mineOn(best)
		return next
	}
	if g.active != nil {
		g.config.Log.Warn("no pool has work: the devices are idle")
		g.active, next.idle = nil, true
	}
	next.err = g.exhausted()
	return next
}

// order returns the members, the most preferred first.
func (g *Group) order() []*member {
	if g.chosen == nil {
		return g.members
	}
	others := slices.DeleteFunc(slices.Clone(g.members), func(m *member) bool { return m == g.chosen })
	return slices.Insert(others, 0, g.chosen)
}

// activeMember returns the member that is being mined on, or nil if that one is no longer alive.
func (g *Group) activeMember() *member {
	for _, m := range slices.Concat(g.members, g.retired) {
		if m.alive() && m.connection == g.active {
			return m
		}
	}
	return nil
}

// best returns the first candidate that is fit to mine on, or nil.
func (g *Group) best(candidates []*member, alarm *alarm) *member {
	active := g.activeMember()
	for _, m := range candidates {
		if !m.alive() {
			continue
		}
		if active == nil || m == active || !m.shaky || alarm.passed(m.connection.aliveSince.Add(probation)) {
			return m
		}
	}
	return nil
}

// pursue keeps attempts going on the members, each after those before it have had a head start.
func (g *Group) pursue(ctx context.Context, members []*member, alarm *alarm) {
	wait := false
	for _, m := range members {
		if m.connection == nil && !wait && !m.misconfigured() && alarm.passed(m.retryAt) {
			g.connect(ctx, m)
		}
		c := m.connection
		if c == nil {
			continue
		}
		c.unneededSince = time.Time{}
		since, limit := c.jobAt, max(longestJob, m.pool.Options.Timeout)
		if since.IsZero() {
			since, limit = c.started, firstJobTimeout
			wait = wait || m.failures == 0 && !alarm.passed(c.started.Add(headStart))
		}
		if alarm.passed(since.Add(limit)) {
			c.end(fmt.Errorf("no job for %v", limit))
		}
	}
}

// dismiss ends a connection that is not needed, once it has lingered. c may be nil.
func dismiss(c *connection, alarm *alarm) {
	if c == nil {
		return
	}
	if c.unneededSince.IsZero() {
		c.unneededSince = alarm.now
	}
	if alarm.passed(c.unneededSince.Add(linger)) {
		c.end(errNotNeeded)
	}
}

// mineOn makes the member the active one, and returns the job that the sink lacks, or nil.
func (g *Group) mineOn(m *member) *source.Job {
	c := m.connection
	job := c.job
	if c != g.active {
		g.config.Log.Info("mining on", "pool", m.pool.Options.String(), "algorithm", m.pool.Algorithm)
		job.Clean = g.activeMember() == nil
		g.active = c
	} else if !c.fresh {
		return nil
	}
	c.fresh = false
	return &job
}

// exhausted returns each pool's last error if none of them is worth another attempt.
func (g *Group) exhausted() error {
	var reasons []error
	for _, m := range g.members {
		limit := g.config.MaxFailures
		if !m.misconfigured() && (limit == 0 || m.failures < limit) {
			return nil
		}
		reasons = append(reasons, fmt.Errorf("%s: %w", m.pool.Options, m.lastError))
	}
	return errors.Join(reasons...)
}
