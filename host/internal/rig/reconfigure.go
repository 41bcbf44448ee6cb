package rig

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/adit-miner/adit/host/internal/failover"
	"github.com/adit-miner/adit/host/internal/supervisor"
)

// Reconfigure moves the rig to other pools and devices. What has not changed keeps its
// connection or its process, all counts are kept, and a device that was set aside is tried again.
// After an error nothing has changed.
func (r *Rig) Reconfigure(pools []Pool, devices []Device) error {
	allotments, err := allot(pools, devices)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.setPools(pools)
	r.deviceOrder = nil
	for _, spec := range devices {
		if r.devices[spec.ID()] == nil {
			r.devices[spec.ID()] = r.newDevice()
		}
		r.devices[spec.ID()].spec = spec
		r.deviceOrder = append(r.deviceOrder, r.devices[spec.ID()])
	}
	r.setGroups(allotments)
	for _, d := range r.devices {
		d.direct()
		d.Revive()
	}
	r.launch()
	return nil
}

func (r *Rig) setPools(pools []Pool) {
	r.poolOrder = nil
	for _, config := range pools {
		if r.pools[config.id()] == nil {
			r.pools[config.id()] = &pool{}
		}
		p := r.pools[config.id()]
		p.Pool = config
		r.poolOrder = append(r.poolOrder, p)

		key := config.Algorithm.Key()
		if known := r.programs[key]; known == nil || !reflect.DeepEqual(known.Algorithm, config.Algorithm) {
			r.programs[key] = supervisor.NewProgram(config.Algorithm, r.timing, r.log)
		}
	}
}

// setGroups gives each allotment the group that one of its devices was in, if that is free, so
// that they mine on until a new pool is alive.
func (r *Rig) setGroups(allotments []allotment) {
	spare := r.groups
	r.groups = nil
	for _, a := range allotments {
		at := slices.IndexFunc(spare, func(g *group) bool {
			return slices.ContainsFunc(a.devices, func(spec Device) bool { return r.devices[spec.ID()].group == g })
		})
		if at < 0 {
			r.groups = append(r.groups, r.newGroup())
		} else {
			r.groups = append(r.groups, spare[at])
			spare = slices.Delete(spare, at, at+1)
		}
	}
	for _, g := range spare {
		g.devices = nil
		time.AfterFunc(r.timing.Drain, g.end)
	}
	for _, d := range r.devices {
		d.group = nil
	}
	for i, g := range r.groups {
		g.take(allotments[i])
	}
}

func (g *group) take(a allotment) {
	g.pools, g.devices = nil, nil
	var list []failover.Pool
	for _, id := range a.pools {
		p := g.rig.pools[id]
		g.pools = append(g.pools, p)
		list = append(list, p.forFailover())
	}
	g.failover.Replace(list)
	// Devices start on the preferred pool's algorithm while the connection is being made.
	if g.job == nil && !slices.Contains(g.pools, g.pool) {
		g.pool = g.pools[0]
	}
	for _, spec := range a.devices {
		d := g.rig.devices[spec.ID()]
		d.group = g
		g.devices = append(g.devices, d)
	}
}

// SwitchPool makes a pool the preferred one of the devices that may use it. The index is the
// pool's in a snapshot. They move once it is alive.
func (r *Rig) SwitchPool(index int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if index < 0 || index >= len(r.poolOrder) {
		return fmt.Errorf("there is no pool %d: they are numbered from 0 to %d", index, len(r.poolOrder)-1)
	}
	err := fmt.Errorf("no device is given to pool %d", index)
	for _, g := range r.groups {
		if at := slices.Index(g.pools, r.poolOrder[index]); at >= 0 {
			err = g.failover.Switch(at)
		}
	}
	return err
}
