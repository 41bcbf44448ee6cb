package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/host/internal/failover"
	"github.com/adit-miner/adit/host/internal/hardware"
	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/host/internal/state"
)

func mineCommand() command {
	return command{
		synopsis: "-a ALGO -o URL -u USER [-p PASS] [flags]",
		summary:  "mine on a pool or a node",
		details: `Mines until it is stopped, and then prints a summary. Flags beat ADIT_* variables, which beat the
config file. Exit status: 0 done or stopped by a signal, 1 failure, 2 bad usage.`,
		Sections: config.Mining,
		run:      runMine,
	}
}

func runMine(ctx context.Context, in *invocation) error {
	switch {
	case in.options.ListDevices:
		return runDevices(ctx, in)
	case in.options.Benchmark:
		return runBench(ctx, in, 0)
	}
	p, err := in.plan(ctx, in.options)
	if err != nil {
		return err
	}
	if in.options.DryRun {
		if err := in.checkCards(p); err != nil {
			return err
		}
		return in.printPlan(p)
	}
	s, err := in.newSession(p)
	if err != nil {
		return err
	}
	return s.run(ctx, in.options.Limit(0))
}

// companions are what works beside the rig. Each is called before mining starts, which an error
// prevents, and arranges its work with [session.background] and [session.atEnd].
var companions = []func(*session) error{
	watchHardware,
	serveAPI,
	reportStatus,
	followConfig,
	followPlugins,
	showLive,
}

// session is a rig that mines, for a pool or for the demo.
type session struct {
	*invocation
	rig *rig.Rig
	// first is the plan that the rig starts with, and current the one that a reload last gave it.
	first, current *plan
	monitor        *hardware.Monitor
	// stop ends mining as a signal would.
	mining context.Context
	stop   context.CancelFunc

	tasks   []func(context.Context)
	endings []func() error
}

func (in *invocation) newSession(p *plan) (*session, error) {
	r, err := rig.New(rig.Config{
		Pools:    p.pools,
		Devices:  p.devices,
		Failover: failover.Config{MaxFailures: p.options.Retries + 1, RetryPause: p.options.RetryPause},
		Log:      in.log,
	})
	if err != nil {
		return nil, err
	}
	in.isHashing = func() bool {
		return slices.ContainsFunc(r.Snapshot().Devices, func(d state.Device) bool {
			return d.Rate > 0 && (d.Status == state.Mining || d.Status == state.Throttled)
		})
	}
	return &session{invocation: in, rig: r, first: p, current: p}, nil
}

// background runs a task while the rig does. Its context ends once the rig has stopped.
func (s *session) background(task func(context.Context)) { s.tasks = append(s.tasks, task) }

// atEnd runs a function after the background tasks, or after a later companion has failed.
func (s *session) atEnd(ending func() error) { s.endings = append(s.endings, ending) }

// run mines until ctx ends or for the limit, unless that is 0, and prints the summary.
func (s *session) run(ctx context.Context, limit time.Duration) error {
	mining, stop := context.WithCancel(ctx)
	defer stop()
	s.mining, s.stop = mining, stop
	for _, companion := range companions {
		if err := companion(s); err != nil {
			return errors.Join(err, s.end())
		}
	}
	var limitErr error
	if limit > 0 {
		s.background(func(context.Context) {
			limitErr = s.awaitLimit(mining, limit)
			stop()
		})
	}

	running, stopped := context.WithCancel(context.WithoutCancel(ctx))
	var tasks sync.WaitGroup
	for _, task := range s.tasks {
		tasks.Go(func() { task(running) })
	}
	err := s.rig.Run(mining)
	stop()
	stopped()
	tasks.Wait()
	return errors.Join(err, limitErr, s.end(), s.printSummary(s.rig.Snapshot()))
}

func (s *session) end() error {
	var failures error
	for _, ending := range slices.Backward(s.endings) {
		failures = errors.Join(failures, ending())
	}
	return failures
}

// awaitLimit counts from the first hashes, so that tuning and datasets take nothing from the time.
// A rig that has no work to set up for does not get to wait for ever.
func (s *session) awaitLimit(ctx context.Context, limit time.Duration) error {
	hashing := s.rig.Hashing()
	timer := time.NewTicker(max(limit, time.Second))
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-hashing:
			hashing = nil
			timer.Reset(limit)
		case <-timer.C:
			if hashing == nil {
				return nil
			}
			if reason, stuck := whyStuck(s.rig.Snapshot()); stuck {
				return fmt.Errorf("nothing was mined within the time limit: %s", reason)
			}
		}
	}
}

func whyStuck(snapshot state.Snapshot) (reason string, stuck bool) {
	anyDevice := func(statuses ...state.Status) bool {
		return slices.ContainsFunc(snapshot.Devices, func(d state.Device) bool { return slices.Contains(statuses, d.Status) })
	}
	if !slices.ContainsFunc(snapshot.Pools, func(p state.Pool) bool { return p.Alive }) {
		if failure := snapshot.Pools[0].LastFailure; failure != "" {
			return failure, true
		}
		return "no pool has sent a job", !anyDevice(state.Starting)
	}
	first := snapshot.Devices[0]
	return fmt.Sprintf("the device is %s: %s", first.Status, first.Reason),
		!anyDevice(state.Starting, state.Preparing, state.Mining, state.Idle, state.Restarting)
}
