package rig

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/adit-miner/adit/host/internal/dispatch"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/host/internal/supervisor"
)

// device is a configured device. The rig's lock guards it.
type device struct {
	*supervisor.Supervisor
	launch sync.Once

	spec Device
	// group is nil once a reload has removed the device.
	group    *group
	pauses   []string
	readings state.Readings
	// refused is the latest job that the plugin would not do.
	refused *dispatch.Job
}

func (r *Rig) newDevice() *device {
	d := &device{}
	d.Supervisor = supervisor.New(supervisor.Config{
		Timing: r.timing, Log: r.log, OnHashes: r.markHashing, OnSetAside: r.noteSetAside,
		OnRefused: func(job *dispatch.Job) { r.noteRefusal(d, job) },
	})
	return d
}

// noteRefusal has the device's group look for another pool once none of its devices can do the job.
func (r *Rig) noteRefusal(d *device, job *dispatch.Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	d.refused = job
	mayMine := func(d *device) bool { return d.refused != job && d.Snapshot(time.Now()).Status != state.SetAside }
	if g := d.group; g != nil && g.job == job && !slices.ContainsFunc(g.devices, mayMine) {
		g.failover.Refuse(g.pool.forFailover(), job.Setup)
	}
}

// noteSetAside has Run see whether any device is left.
func (r *Rig) noteSetAside() {
	select {
	case r.setAside <- struct{}{}:
	default:
	}
}

func (d *device) direct() {
	orders := supervisor.Orders{Device: d.spec, Pause: strings.Join(d.pauses, "; ")}
	if g := d.group; g != nil {
		orders.Program, orders.Job = g.rig.programs[g.pool.Algorithm.Key()], g.job
	}
	d.Direct(orders)
}

// Pause stops a device from mining until Resume is called with the same reason, which must not
// be empty. Its plugin keeps the device, so that it resumes at once.
func (r *Rig) Pause(id, reason string) error {
	return r.change(id, func(d *device) {
		if !slices.Contains(d.pauses, reason) {
			r.log.Warn("pausing the device", "device", d.spec.Label(), "reason", reason)
			d.pauses = append(d.pauses, reason)
			d.direct()
		}
	})
}

// Resume lifts one reason for a pause. The device mines again when none is left.
func (r *Rig) Resume(id, reason string) error {
	return r.change(id, func(d *device) {
		if at := slices.Index(d.pauses, reason); at >= 0 {
			if d.pauses = slices.Delete(d.pauses, at, at+1); len(d.pauses) == 0 {
				r.log.Info("resuming the device", "device", d.spec.Label())
			}
			d.direct()
		}
	})
}

// SetReadings puts a device's sensors into later snapshots. The values that it points to must not
// change afterwards. An unknown id is ignored.
func (r *Rig) SetReadings(id string, readings state.Readings) {
	_ = r.change(id, func(d *device) { d.readings = readings })
}

func (r *Rig) change(id string, change func(*device)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	d := r.devices[id]
	if d == nil {
		return fmt.Errorf("the rig has no device %q", id)
	}
	change(d)
	return nil
}
