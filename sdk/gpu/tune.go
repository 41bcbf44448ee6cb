package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/diskcache"
	"github.com/adit-miner/adit/sdk/gpu/driver"
	"github.com/adit-miner/adit/sdk/internal/pace"
)

const (
	// Every plan gets a heat. The best few then get a final, which is long enough for a card at
	// its power limit to settle.
	heatTime  = 80 * time.Millisecond
	finalTime = 500 * time.Millisecond
	finalists = 3
	// warmUpTime lets the batch size settle.
	warmUpTime = 3 * pace.Latency
	// tuningBudget ends the heats of a slow algorithm early; the likeliest plans come first.
	tuningBudget = 20 * time.Second
	// probeWinners is about how many winners each plan must agree on with the first.
	probeWinners = 64
)

var errDisagrees = errors.New("its results differ from the default plan's")

type trial struct {
	plan Plan
	rate float64
}

// tuningKey covers all that decides the winner. Like cards of one rig share an entry.
func (s *searcher) tuningKey() string {
	d := s.device
	return diskcache.Key("tuning", s.algorithm, d.Backend, d.Name, d.Driver, fmt.Sprint(d.Units, d.programs, d.Env.Params))
}

func (s *searcher) cachedPlan() (Plan, bool) {
	name, _ := diskcache.Dir(s.device.Env.CacheDir).Load(s.tuningKey())
	for _, plan := range s.plans {
		if plan.String() == string(name) {
			return plan, true
		}
	}
	return Plan{}, false
}

// Tune times the plans on nonces of its own, whose winners are thrown away.
func (s *searcher) Tune(ctx context.Context, sample sdk.Work) error {
	env := s.device.Env
	if s.tuned || len(s.plans) == 1 || s.device.Kind == sdk.EmulatedGPU {
		return nil
	}
	sample.Start, sample.Target = 0, sdk.Target{}
	steps := uint64(len(s.plans) + finalists)
	defer env.Progress(sdk.TuningStep, steps, steps)

	began := time.Now()
	trials, err := s.runHeats(ctx, sample, steps)
	if err != nil {
		return err
	}
	if len(trials) > finalists && time.Since(began) < tuningBudget {
		trials = fastestFirst(trials)[:finalists]
		for i := range trials {
			env.Progress(sdk.TuningStep, uint64(len(s.plans)+i), steps)
			if err := s.use(trials[i].plan); err != nil {
				return err
			}
			if trials[i].rate, err = s.measure(ctx, sample, finalTime); err != nil {
				return err
			}
		}
	}
	best := fastestFirst(trials)[0].plan
	env.Log.Info("tuned", "plan", best.String())
	if err := diskcache.Dir(env.CacheDir).Store(s.tuningKey(), []byte(best.String())); err != nil {
		env.Log.Warn("cannot cache the tuning", "error", err)
	}
	return s.use(best)
}

func fastestFirst(trials []trial) []trial {
	slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(b.rate, a.rate) })
	return trials
}

// runHeats times every plan that fits in memory and agrees with the first, which is in use and
// has passed the known answer.
func (s *searcher) runHeats(ctx context.Context, sample sdk.Work, steps uint64) ([]trial, error) {
	env := s.device.Env
	probe := sample.Slice(0, s.Shape().Granule)
	probe.Target = sdk.TargetOneIn(max(probe.Count/probeWinners, 1))
	var want []sdk.Solution
	var trials []trial
	began := time.Now()
	for i, plan := range s.plans {
		env.Progress(sdk.TuningStep, uint64(i), steps)
		got, err := s.probe(plan, probe)
		if i == 0 {
			want = got
		} else if err == nil && !slices.EqualFunc(got, want, sameSolution) {
			err = errDisagrees
		}
		var rate float64
		if err == nil {
			rate, err = s.measure(ctx, sample, heatTime)
		}
		switch {
		case err == nil:
			trials = append(trials, trial{plan, rate})
		case i > 0 && (errors.Is(err, driver.ErrOutOfMemory) || errors.Is(err, errDisagrees)):
			env.Log.Warn("skipping a plan", "plan", plan.String(), "reason", err)
		default:
			return nil, fmt.Errorf("tuning %s: %w", plan, err)
		}
		if time.Since(began) > tuningBudget {
			break
		}
	}
	return trials, nil
}

func sameSolution(a, b sdk.Solution) bool { return a.Nonce == b.Nonce && a.Equal(b.Output) }

// probe puts a plan in use and returns its winners in order.
func (s *searcher) probe(plan Plan, work sdk.Work) ([]sdk.Solution, error) {
	if err := s.use(plan); err != nil {
		return nil, err
	}
	var solutions []sdk.Solution
	size := cmp.Or(plan.MaxBatch, work.Count)
	for offset := uint64(0); offset < work.Count; offset += size {
		found, err := s.Search(0, work.Slice(offset, min(size, work.Count-offset)))
		if err != nil {
			return nil, err
		}
		solutions = append(solutions, found...)
	}
	slices.SortFunc(solutions, func(a, b sdk.Solution) int { return cmp.Compare(a.Nonce, b.Nonce) })
	return solutions, nil
}

// measure runs the plan in use as mining would, and returns its hashes per second. Each lane is
// timed from the end of one launch to the end of a later one, while all the others are busy too.
func (s *searcher) measure(ctx context.Context, sample sdk.Work, duration time.Duration) (float64, error) {
	shape := s.Shape()
	pacer := pace.New(shape.Granule, shape.MaxBatch)
	rates := make([]float64, shape.Lanes)
	var finished atomic.Int64
	lanes, ctx := errgroup.WithContext(ctx)
	for lane := range shape.Lanes {
		runFor := func(duration time.Duration) (rate float64, elapsed time.Duration, err error) {
			var hashes uint64
			for began := time.Now(); err == nil && (hashes == 0 || elapsed < duration); elapsed = time.Since(began) {
				size, launched := pacer.Size(), time.Now()
				_, err = s.Search(lane, sample.Slice(0, size))
				err = cmp.Or(err, ctx.Err())
				pacer.Observe(size, time.Since(launched))
				hashes += size
			}
			return float64(hashes) / elapsed.Seconds(), elapsed, err
		}
		lanes.Go(func() error {
			rate, elapsed, err := runFor(warmUpTime)
			// A launch this slow is measurement enough, and the lanes end together anyway.
			if err != nil || elapsed > finalTime {
				rates[lane] = rate
				finished.Add(1)
				return err
			}
			rates[lane], _, err = runFor(duration)
			for finished.Add(1); err == nil && finished.Load() < int64(shape.Lanes); {
				_, _, err = runFor(0)
			}
			return err
		})
	}
	err := lanes.Wait()
	var total float64
	for _, rate := range rates {
		total += rate
	}
	s.device.Env.Log.Debug("timed a plan", "plan", s.plan.String(), "hashes_per_second", fmt.Sprintf("%.5g", total))
	return total, err
}
