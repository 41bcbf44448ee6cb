package conformance

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/adit-miner/adit/sdk"
)

// scale bounds the ranges for one class of device.
type scale struct {
	// budget is how long the reference may take over the sparse range.
	budget time.Duration
	// least and most bound the sparse range, and mostDense each dense one.
	least, most, mostDense uint64
	// winners are expected in the sparse range, if it is at least twice as long.
	winners uint64
	// runTime is how long the device searches at full speed, and runWinners what it should find.
	runTime    time.Duration
	runWinners uint64
}

var (
	smallScale = scale{
		budget: 40 * time.Millisecond, least: 101, most: 20011, mostDense: 1031, winners: 256,
		runTime: 40 * time.Millisecond, runWinners: 64,
	}
	thoroughScale = scale{
		budget: 400 * time.Millisecond, least: 301, most: 200003, mostDense: 1031, winners: 1024,
		runTime: 200 * time.Millisecond, runWinners: 1024,
	}
	largeScale = scale{
		budget: 2 * time.Second, least: 8209, most: 1<<25 + 35, mostDense: floodCount, winners: 8192,
		runTime: 300 * time.Millisecond, runWinners: 4096,
	}
)

// leastDense is two of the widest vectors or one warp, and a remainder.
const leastDense = 37

// sample is work with the solutions that the reference finds in it, in order.
type sample struct {
	sdk.Work
	want []sdk.Solution
}

// part returns the sample for a part of the range and a target that is no easier.
func (s sample) part(offset, count uint64, target sdk.Target, order sdk.ByteOrder) sample {
	part := sample{Work: s.Slice(offset, count)}
	part.Target = target
	for _, solution := range s.want {
		if part.Contains(solution.Nonce) && target.MetBy(solution.Digest, order) {
			part.want = append(part.want, solution)
		}
	}
	return part
}

// samples are all that the devices of one class are compared with.
type samples struct {
	scale
	// In these every nonce wins. They lie at nonce 0, across a carry and at the last nonce.
	first, carry, last sample
	// sparse is long, and ends at the last nonce.
	sparse sample
}

// everything is the target that every digest meets.
var everything = sdk.TargetOneIn(1)

// work returns work on data that has no two bytes alike, so that no slip in their order hides.
func (s *Suite) work(start, count uint64, target sdk.Target) sdk.Work {
	data := make([]byte, s.info.Family.DataSize())
	for i := range data {
		data[i] = byte(167*i + 13)
	}
	return sdk.Work{Data: data, Start: start, Count: count, Target: target, Setup: *s.options.Setup}
}

func (s *Suite) workAtEnd(count uint64, target sdk.Target) sdk.Work {
	return s.work(s.info.Family.LastNonce()-(count-1), count, target)
}

func (s *Suite) samplesFor(ctx context.Context, large bool) (*samples, error) {
	if known := s.samples[large]; known != nil {
		return known, nil
	}
	made, count := &samples{scale: smallScale}, s.options.SmallRange
	if large {
		made.scale, count = largeScale, s.options.LargeRange
	} else if s.options.Thorough {
		made.scale = thoroughScale
	}
	if count == 0 {
		affordable, err := s.affordable(ctx, made.budget)
		if err != nil {
			return nil, fmt.Errorf("the reference failed: %w", err)
		}
		count = min(max(affordable, made.least), made.most)
	}
	count = max(count, leastDense) | 1
	dense := max(min(count/8, made.mostDense), leastDense) | 1
	// A 32-bit nonce turns negative at 2^31, and a 64-bit one carries into its upper word at 2^32.
	carry := min(s.info.Family.LastNonce()/2+1, 1<<32)

	made.first.Work = s.work(0, dense, everything)
	made.carry.Work = s.work(carry-leastDense/2, leastDense, everything)
	made.last.Work = s.workAtEnd(dense, everything)
	made.sparse.Work = s.workAtEnd(count, sdk.TargetOneIn(max(count/made.winners, 2)))
	// Other data for each range shows up a device that keeps what it derived from the last.
	made.first.Data[0]++
	made.carry.Data[len(made.carry.Data)-5]++
	for _, sample := range []*sample{&made.first, &made.carry, &made.last, &made.sparse} {
		var err error
		if sample.want, err = s.referenceSearch(ctx, sample.Work); err != nil {
			return nil, fmt.Errorf("the reference failed: %w", err)
		}
	}
	s.samples[large] = made
	return made, nil
}

// affordable estimates how many nonces the reference hashes within the budget.
func (s *Suite) affordable(ctx context.Context, budget time.Duration) (uint64, error) {
	if _, err := s.plugin.Hash(ctx, s.selection(), *s.options.Setup); err != nil {
		return 0, err
	}
	for count := uint64(runtime.NumCPU()); ; count *= 4 {
		began := time.Now()
		if _, err := s.referenceSearch(ctx, s.work(0, count, sdk.Target{})); err != nil {
			return 0, err
		}
		if elapsed := time.Since(began); elapsed > budget/16 {
			return uint64(float64(count) * budget.Seconds() / elapsed.Seconds()), nil
		}
	}
}

// referenceSearch makes several calls at once: for a fast hash, the messages cost the most.
func (s *Suite) referenceSearch(ctx context.Context, work sdk.Work) ([]sdk.Solution, error) {
	const leastPerCaller = 1 << 12
	callers := min(uint64(runtime.NumCPU()), work.Count/leastPerCaller+1)
	found := make([][]sdk.Solution, callers)
	group, ctx := errgroup.WithContext(ctx)
	for i := range callers {
		group.Go(func() (err error) {
			from, to := work.Count*i/callers, work.Count*(i+1)/callers
			found[i], err = s.plugin.ReferenceSearch(ctx, s.selection(), s.info, work.Slice(from, to-from))
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(found...), err
}

func byNonce(a, b sdk.Solution) int { return cmp.Compare(a.Nonce, b.Nonce) }
