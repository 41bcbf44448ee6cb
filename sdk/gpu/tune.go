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
	// probeWinners is about how many winners the first plan finds for the others to agree with.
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

// tuner is a searcher while it times its plans.
type tuner struct {
	*searcher
	// sample has no winners.
	sample sdk.Work
	// step counts the heats, and then the finals.
	step int
}

// Tune times the plans on nonces of its own, whose winners are thrown away.
func (s *searcher) Tune(ctx context.Context, sample sdk.Work) error {
	env := s.device.Env
	if s.tuned || len(s.plans) == 1 || s.device.Kind == sdk.EmulatedGPU {
		return nil
	}
	sample.Start, sample.Target = 0, sdk.Target{}
	t := &tuner{searcher: s, sample: sample}
	t.reportProgress()
	defer func() {
		t.step = t.steps()
		t.reportProgress()
	}()

	began := time.Now()
	trials, err := t.runHeats(ctx)
	if err != nil {
		return err
	}
	if len(trials) > finalists && time.Since(began) < tuningBudget {
		trials = fastestFirst(trials)[:finalists]
		for i := range trials {
			t.step = len(s.plans) + i
			if err := s.use(trials[i].plan); err != nil {
				return err
			}
			if trials[i].rate, err = t.measure(ctx, finalTime); err != nil {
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

func (t *tuner) steps() int { return len(t.plans) + finalists }

func (t *tuner) reportProgress() {
	t.device.Env.Progress(sdk.TuningStep, uint64(t.step), uint64(t.steps()))
}

// launch searches one batch. That can take seconds, so each is followed by a sign of life.
func (t *tuner) launch(ctx context.Context, lane int, batch sdk.Work) ([]sdk.Solution, error) {
	solutions, err := t.Search(lane, batch)
	t.reportProgress()
	return solutions, cmp.Or(err, ctx.Err())
}

// runHeats times every plan that fits in memory and agrees with the first, which is in use and
// has passed the known answer.
func (t *tuner) runHeats(ctx context.Context) ([]trial, error) {
	probe := t.sample.Slice(0, t.smallestBatch())
	probe.Target = sdk.TargetOneIn(max(probe.Count/probeWinners, 1))
	want, err := t.winners(ctx, probe)
	if err != nil {
		return nil, fmt.Errorf("tuning %s: %w", t.plan, err)
	}
	var trials []trial
	began := time.Now()
	for i, plan := range t.plans {
		t.step = i
		var err error
		if i > 0 {
			err = t.useIfAgreeing(ctx, plan, probe, want)
		}
		var rate float64
		if err == nil {
			rate, err = t.measure(ctx, heatTime)
		}
		switch {
		case err == nil:
			trials = append(trials, trial{plan, rate})
		case i > 0 && (errors.Is(err, driver.ErrOutOfMemory) || errors.Is(err, errDisagrees)):
			t.device.Env.Log.Warn("skipping a plan", "plan", plan.String(), "reason", err)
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

// useIfAgreeing puts a plan in use, and compares its winners with those wanted in as much of the
// probe as it takes in one turn.
func (t *tuner) useIfAgreeing(ctx context.Context, plan Plan, probe sdk.Work, want []sdk.Solution) error {
	if err := t.use(plan); err != nil {
		return err
	}
	probe.Count = min(probe.Count, t.smallestBatch())
	want = slices.DeleteFunc(slices.Clone(want), func(s sdk.Solution) bool { return !probe.Contains(s.Nonce) })
	got, err := t.winners(ctx, probe)
	if err == nil && !slices.EqualFunc(got, want, sameSolution) {
		return errDisagrees
	}
	return err
}

func (t *tuner) smallestBatch() uint64 {
	shape := t.Shape()
	return pace.New(shape.Granule, shape.MaxBatch).Size()
}

// winners returns those of one batch, in order.
func (t *tuner) winners(ctx context.Context, batch sdk.Work) ([]sdk.Solution, error) {
	solutions, err := t.launch(ctx, 0, batch)
	slices.SortFunc(solutions, func(a, b sdk.Solution) int { return cmp.Compare(a.Nonce, b.Nonce) })
	return solutions, err
}

// measure runs the plan in use as mining would, and returns its hashes per second. Each lane is
// timed from the end of one launch to the end of a later one, while all the others are busy too.
func (t *tuner) measure(ctx context.Context, duration time.Duration) (float64, error) {
	shape := t.Shape()
	pacer := pace.New(shape.Granule, shape.MaxBatch)
	rates := make([]float64, shape.Lanes)
	var finished atomic.Int64
	lanes, ctx := errgroup.WithContext(ctx)
	for lane := range shape.Lanes {
		runFor := func(duration time.Duration) (rate float64, elapsed time.Duration, err error) {
			var hashes uint64
			for began := time.Now(); err == nil && (hashes == 0 || elapsed < duration); elapsed = time.Since(began) {
				size, launched := pacer.Size(), time.Now()
				_, err = t.launch(ctx, lane, t.sample.Slice(0, size))
				pacer.Observe(size, time.Since(launched))
				hashes += size
			}
			return float64(hashes) / elapsed.Seconds(), elapsed, err
		}
		lanes.Go(func() error {
			pace.Stagger(lane, shape.Lanes)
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
	t.device.Env.Log.Debug("timed a plan", "plan", t.plan.String(), "hashes_per_second", fmt.Sprintf("%.5g", total))
	return total, err
}
