// Package rig mines: it joins pools to devices, and is all that commands and views see of either.
// docs/architecture.md follows a share through it.
package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/dispatch"
	"github.com/adit-miner/adit/host/internal/failover"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/host/internal/supervisor"
)

// ErrNoDeviceLeft ends a run in which every device has been set aside.
var ErrNoDeviceLeft = errors.New("no device is left to mine on")

// Rig is a set of devices mining on a set of pools. It is safe for concurrent use.
type Rig struct {
	log      hclog.Logger
	timing   supervisor.Timing
	failover failover.Config
	ledger   *dispatch.Ledger

	// A run ends in this order: the devices stop, the wait for their last solutions ends, and
	// the pools are left.
	mining, draining, connected context.Context
	stopMining, stopDraining    context.CancelCauseFunc
	disconnect                  context.CancelFunc
	supervisors, connections    sync.WaitGroup

	hashing     context.Context
	markHashing context.CancelFunc
	setAside    chan struct{}
	// replacing lets one plugin be replaced at a time.
	replacing sync.Mutex

	mu             sync.Mutex
	started, ended time.Time
	groups         []*group
	// poolOrder and deviceOrder are as configured now. The maps also keep what a reload has
	// removed, for its counts.
	poolOrder   []*pool
	deviceOrder []*device
	pools       map[poolID]*pool
	devices     map[string]*device
	programs    map[string]*supervisor.Program
}

// New returns a rig that does nothing until it is run.
func New(config Config) (*Rig, error) {
	r := &Rig{
		log:      cmp.Or(config.Log, hclog.NewNullLogger()),
		timing:   cmp.Or(config.Timing, supervisor.DefaultTiming),
		failover: config.Failover,
		ledger:   dispatch.NewLedger(),
		setAside: make(chan struct{}, 1),
		pools:    map[poolID]*pool{},
		devices:  map[string]*device{},
		programs: map[string]*supervisor.Program{},
	}
	r.mining, r.stopMining = context.WithCancelCause(context.Background())
	r.draining, r.stopDraining = context.WithCancelCause(context.Background())
	r.connected, r.disconnect = context.WithCancel(context.Background())
	r.hashing, r.markHashing = context.WithCancel(context.Background())
	if err := r.Reconfigure(config.Pools, config.Devices); err != nil {
		return nil, err
	}
	return r, nil
}

// Run mines until ctx ends, and then returns nil, or until no device or no pool is left. Either
// way it first submits what has been found, and ends every plugin. A Rig runs once.
func (r *Rig) Run(ctx context.Context) error {
	r.mu.Lock()
	r.started = time.Now()
	r.launch()
	r.mu.Unlock()

	err := r.await(ctx)

	r.mu.Lock()
	r.ended = time.Now()
	r.mu.Unlock()
	stopped := errors.New("the rig has stopped")
	r.stopMining(stopped)
	defer time.AfterFunc(r.timing.Drain, func() { r.stopDraining(stopped) }).Stop()
	r.supervisors.Wait()
	r.disconnect()
	r.connections.Wait()
	return err
}

func (r *Rig) await(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-r.mining.Done():
			return context.Cause(r.mining)
		case <-r.setAside:
			if err := noDeviceLeft(r.Snapshot().Devices); err != nil {
				return err
			}
		}
	}
}

func noDeviceLeft(devices []state.Device) error {
	for _, device := range devices {
		if device.Status != state.SetAside {
			return nil
		}
	}
	return fmt.Errorf("%w: %s", ErrNoDeviceLeft, devices[0].Reason)
}

// launch starts whatever is configured and not yet running. It needs r.mu.
func (r *Rig) launch() {
	if r.started.IsZero() || !r.ended.IsZero() {
		return
	}
	for _, d := range r.deviceOrder {
		d.launch.Do(func() { r.supervisors.Go(func() { d.Run(r.mining, r.draining) }) })
	}
	for _, g := range r.groups {
		g.launch.Do(func() { r.connections.Go(g.run) })
	}
}

// Hashing is closed once any device has finished a hash.
func (r *Rig) Hashing() <-chan struct{} { return r.hashing.Done() }
