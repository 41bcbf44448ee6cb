package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/host/internal/tui"
	"github.com/adit-miner/adit/sdk"
)

// benchLength is long enough for a card to settle at its power limit.
const benchLength = 10 * time.Second

func benchCommand() command {
	var height uint64
	return command{
		name: "bench", synopsis: "[-a ALGO] [--backend B] [flags]",
		summary: "measure the speed of algorithms and back ends",
		details: `Measures every installed algorithm, or ALGO, on every back end, or B. It takes the path that mining
does, with random work and checked solutions, and starts the clock after set-up and tuning.`,
		Sections: []config.Section{
			config.Algorithm, heightSection(&height), config.Devices, config.Hardware,
			config.TimeLimit("`SECONDS` of each measurement (default 10)"), config.JSON("print the results as a JSON array"), config.Plain,
		},
		run: func(ctx context.Context, in *invocation) error { return runBench(ctx, in, height) },
	}
}

// measurement is an algorithm on one device and back end.
type measurement struct {
	choice catalog.Choice
	device device.Device
	result state.Device
	err    error
	row    *tui.Measurement
}

type benchResult struct {
	deviceInUse
	Rate    float64    `json:"hashes_per_second"`
	Hashes  uint64     `json:"hashes"`
	Seconds float64    `json:"seconds"`
	Checked uint64     `json:"solutions_checked"`
	Params  sdk.Params `json:"params,omitempty"`
	// Watts and Efficiency are as the measurement ended, or null if unknown.
	Watts      *float64 `json:"watts"`
	Efficiency *float64 `json:"hashes_per_joule"`
}

func runBench(ctx context.Context, in *invocation, height uint64) (err error) {
	if in.options.Limit(benchLength) == 0 {
		return sdk.Invalidf("a benchmark needs a --time-limit above 0")
	}
	rounds, err := in.benchRounds(ctx)
	if err != nil {
		return err
	}
	var sensors benchSensors
	monitor, err := in.watchBench(rounds, &sensors)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, monitor.Close()) }()
	results := []benchResult{}
	t := table{{"ALGORITHM", "DEVICE", "NAME", "RATE", "POWER", "EFFICIENCY"}}
	failures, badUsage := 0, true
	hide := in.showBench(ctx, rounds)
	for i, round := range rounds {
		in.log.Routine(fmt.Sprintf("measuring %s on %s (%d of %d)", round[0].choice.Label(), round[0].device.Preferred().Backend, i+1, len(rounds)))
		var devices sync.WaitGroup
		for _, m := range round {
			devices.Go(func() { in.measure(ctx, m, height, &sensors) })
		}
		devices.Wait()
		if ctx.Err() != nil {
			break
		}
		for _, m := range round {
			algorithm, view, r := m.choice.Label(), m.device.Preferred(), m.result
			label := device.Label(m.device.Index, view)
			if m.err != nil {
				failures++
				badUsage = badUsage && errors.Is(m.err, sdk.ErrInvalid)
				in.log.Error(fmt.Sprintf("%s on %s: %v", algorithm, label, m.err))
				t.add(algorithm, label, view.Name, "failed", state.Unknown, state.Unknown)
				continue
			}
			in.log.Routine(fmt.Sprintf("%s on %s: %s", algorithm, label, state.FormatRate(r.Rate)))
			t.add(algorithm, label, view.Name, state.FormatRate(r.Rate), state.FormatReading(r.Readings.Watts, "W"), state.FormatEfficiency(r.HashesPerJoule()))
			results = append(results, benchResult{
				deviceInUse{algorithm, view.Backend, view.Name, view.ID},
				r.Rate, r.Measured.Hashes, r.Measured.Duration.Seconds(), r.Accepted, m.choice.Selection.Params,
				r.Readings.Watts, r.HashesPerJoule(),
			})
		}
	}
	hide()
	if err := in.print(results, t); err != nil {
		return err
	}
	switch {
	case failures == 0:
		return ctx.Err()
	case badUsage:
		return sdk.Invalidf("%d of %d measurements were refused", failures, failures+len(results))
	}
	return fmt.Errorf("%d of %d measurements failed", failures, failures+len(results))
}

// benchRounds returns the measurements in order. Those of a round run together, as in mining.
func (in *invocation) benchRounds(ctx context.Context) ([][]*measurement, error) {
	plugins, err := in.plugins(ctx, in.options, in.options.Algorithm)
	if err != nil {
		return nil, err
	}
	request := in.deviceRequest()
	names := []string{in.options.Algorithm}
	if in.options.Algorithm == "" {
		names = plugins.Names()
	}
	var algorithms []catalog.Request
	for _, name := range names {
		algorithms = append(algorithms, catalog.Request{Name: name, Params: in.options.Params})
	}
	choices, err := plugins.Choose(ctx, algorithms...)
	if err != nil {
		return nil, err
	}
	inventory, err := in.devices(ctx, plugins, choices, request)
	if err != nil {
		return nil, err
	}

	var rounds [][]*measurement
	var skipped []error
	for _, choice := range choices {
		byBackend, err := inventory.Compare(request, choice.Info, in.warnOnce)
		if err != nil {
			skipped = append(skipped, err)
		}
		for _, devices := range byBackend {
			var round []*measurement
			for _, d := range devices {
				round = append(round, &measurement{choice: choice, device: d})
			}
			rounds = append(rounds, round)
		}
	}
	if len(rounds) == 0 {
		return nil, skipped[0]
	}
	for _, err := range skipped {
		in.warnOnce("not measured: " + err.Error())
	}
	return rounds, nil
}

func (in *invocation) measure(ctx context.Context, m *measurement, height uint64, sensors *benchSensors) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	shown := time.Now()
	var readings state.Readings
	m.result, m.err = rig.Bench(ctx, rig.BenchConfig{
		Algorithm: rigAlgorithm(m.choice),
		Device:    rigDevice(m.device, in.options),
		Setup:     setupAt(height, m.choice.Family),
		Duration:  in.options.Limit(benchLength),
		Weight:    m.choice.BenchmarkWeight,
		Log:       in.log,
		Observe: func(d state.Device) {
			var tooHot error
			if readings, tooHot = sensors.read(d.ID); tooHot != nil {
				stop(tooHot)
			}
			d.Readings = readings
			m.row.Observe(d)
			if time.Since(shown) >= progressInterval {
				shown = time.Now()
				logProgress(in.log, d)
			}
		},
	})
	m.result.Readings = readings
	m.row.End(m.result, m.err)
}
