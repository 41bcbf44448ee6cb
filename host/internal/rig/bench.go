package rig

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/dispatch"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/host/internal/supervisor"
	"github.com/adit-miner/adit/sdk"
)

const (
	// benchSolutionRate is how many solutions a second a benchmark's target is set to yield.
	benchSolutionRate = 4
	// leastHashesPerSolution keeps the reference from competing with a very slow device.
	leastHashesPerSolution = 256
	observeInterval        = 100 * time.Millisecond
)

// BenchConfig says what to measure.
type BenchConfig struct {
	Algorithm Algorithm
	Device    Device
	Setup     sdk.Setup
	// Duration is the least time to measure for. It starts after set-up and tuning.
	Duration time.Duration
	// Weight is [client.Resolution.BenchmarkWeight].
	Weight uint32
	// Observe, which may be nil, is shown the device several times a second.
	Observe func(state.Device)
	// Log may be nil.
	Log hclog.Logger
}

// Bench mines random work that no pool takes, and returns the device's state at the end, in
// which Rate is the result. Any failure of the plugin, and any invalid solution, is an error.
func Bench(ctx context.Context, config BenchConfig) (state.Device, error) {
	log, timing := cmp.Or(config.Log, hclog.NewNullLogger()), supervisor.DefaultTiming
	b := &bench{
		config:     config,
		supervisor: supervisor.New(supervisor.Config{Timing: timing, Log: log, OnHashes: func() {}, OnSetAside: func() {}, OnRefused: func(*dispatch.Job) {}}),
		program:    supervisor.NewProgram(config.Algorithm, timing, log),
	}
	// Nothing meets the zero target, which serves until the rate is known.
	b.setTarget(sdk.Target{})

	mining, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { b.supervisor.Run(mining, ctx) })
	measured, err := b.measure(ctx)
	stop()
	running.Wait()

	measured.Shares = b.snapshot().Shares
	if err == nil && measured.Invalid > 0 {
		err = errors.New("the device returned invalid solutions")
	}
	return measured, err
}

type bench struct {
	config     BenchConfig
	supervisor *supervisor.Supervisor
	program    *supervisor.Program
}

func (b *bench) measure(ctx context.Context) (state.Device, error) {
	needsTarget := true
	ticker := time.NewTicker(observeInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return b.snapshot(), context.Cause(ctx)
		case <-ticker.C:
		}
		device := b.snapshot()
		if b.config.Observe != nil {
			b.config.Observe(device)
		}
		switch {
		case device.Restarts > 0:
			return device, errors.New(device.LastFailure)
		case device.Status == state.SetAside:
			return device, errors.New(device.Reason)
		case device.Status == state.Refused:
			return device, sdk.Invalidf("%s", device.Reason)
		case device.Measured.Hashes == 0:
		case device.Measured.Duration >= b.config.Duration:
			return device, nil
		case needsTarget:
			needsTarget = false
			nonceRate := device.Rate / float64(b.weight())
			b.setTarget(sdk.TargetOneIn(max(uint64(nonceRate/benchSolutionRate), leastHashesPerSolution)))
		}
	}
}

// weight is the number of hashes that a nonce stands for.
func (b *bench) weight() uint64 { return uint64(max(b.config.Weight, 1)) }

func (b *bench) snapshot() state.Device {
	device := b.supervisor.Snapshot(time.Now())
	device.Hashes *= b.weight()
	device.Measured.Hashes *= b.weight()
	device.Rate = device.Measured.Rate()
	device.AverageRate = device.Rate
	return device
}

func (b *bench) setTarget(target sdk.Target) {
	family := b.config.Algorithm.Info.Family
	template := randomTemplate{Data: make([]byte, family.DataSize()), Count: min(family.LastNonce(), math.MaxUint64-1) + 1}
	rand.Read(template.Data)
	job := dispatch.NewLedger().Open(source.Job{ID: "bench", Target: target, Setup: b.config.Setup, Template: template}, nil, &state.Tally{})
	job.Rehearsal = true
	b.supervisor.Direct(supervisor.Orders{Device: b.config.Device, Program: b.program, Job: job})
}

// randomTemplate has endless spaces, and accepts whatever has passed the host's checks.
type randomTemplate source.Space

func (t randomTemplate) Space(n uint64) (source.Space, bool) {
	t.Data = slices.Clone(t.Data)
	binary.LittleEndian.PutUint64(t.Data, n)
	return source.Space(t), true
}

func (randomTemplate) Submit(context.Context, uint64, sdk.Solution) source.Verdict {
	return source.Verdict{Outcome: source.Accepted}
}
