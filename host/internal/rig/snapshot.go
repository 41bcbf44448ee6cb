package rig

import (
	"cmp"
	"slices"
	"time"

	"github.com/adit-miner/adit/host/internal/state"
)

// Snapshot returns the rig's state. After Run it is the state in which the run ended, with the
// counts that the drain added.
func (r *Rig) Snapshot() state.Snapshot {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := cmp.Or(r.ended, time.Now())
	snapshot := state.Snapshot{Time: now, Uptime: now.Sub(cmp.Or(r.started, now))}
	for _, d := range r.deviceOrder {
		shown := d.Snapshot(now)
		shown.Readings, shown.Pool = d.readings, -1
		if d.group.job != nil {
			shown.Pool = slices.Index(r.poolOrder, d.group.pool)
		}
		snapshot.Devices = append(snapshot.Devices, shown)
		snapshot.Add(shown.Totals)
	}
	for _, d := range r.devices {
		if d.group == nil {
			snapshot.Add(d.Snapshot(now).Totals)
		}
	}
	for _, p := range r.poolOrder {
		snapshot.Pools = append(snapshot.Pools, r.describe(p))
	}
	return snapshot
}

func (r *Rig) describe(p *pool) state.Pool {
	shown := state.Pool{
		URL:        p.Options.String(),
		User:       p.Options.Login(),
		Algorithm:  p.Algorithm.Info.Name(),
		Jobs:       p.jobs,
		JobID:      p.latest.ID,
		Difficulty: p.latest.Difficulty,
		Setup:      p.latest.Setup,
		Shares:     p.tally.Shares(),
	}
	shown.Latency, shown.Reasons = p.tally.Answers()
	for _, g := range r.groups {
		at := slices.Index(g.pools, p)
		if at < 0 {
			continue
		}
		status := g.failover.Status()[at]
		shown.Connecting = shown.Connecting || status.Connecting
		shown.Alive = shown.Alive || status.Alive
		shown.Active = shown.Active || status.Active
		shown.Disconnects += status.Disconnects
		if status.LastError != nil {
			shown.LastFailure = status.LastError.Error()
		}
	}
	return shown
}
