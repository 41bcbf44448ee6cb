package conformance

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/adit-miner/adit/sdk"
)

// Check is one demand on a device.
type Check struct {
	Name string
	run  func(trial) (note string, err error)
}

// Checks are what a device must pass, simplest first.
var Checks = []Check{
	{"ragged-ranges", trial.raggedRanges},
	{"end-of-nonces", trial.endOfNonces},
	{"exact-target", trial.exactTarget},
	{"overflowing-results", trial.overflowingResults},
	{"winners", trial.winners},
	{"hash-counts", trial.hashCounts},
	{"interruption", trial.interruption},
	{"full-speed", trial.fullSpeed},
}

// Run makes a check. The note says what was covered, and an error what to fix.
func (s *Session) Run(ctx context.Context, check Check) (note string, err error) {
	samples, err := s.suite.samplesFor(ctx, s.large)
	if err != nil {
		return "", err
	}
	return check.run(trial{s, samples, ctx, s.suite.info.DigestOrder})
}

// trial is what a check works with.
type trial struct {
	*Session
	*samples
	ctx   context.Context
	order sdk.ByteOrder
}

// raggedCounts lie beside the widths of vectors, warps and work groups.
var raggedCounts = []uint64{1, 2, 7, 9, 17, 33, 63, 65, 255, 257, 1023}

func (t trial) raggedRanges() (string, error) {
	parts := []sample{t.carry}
	for i, count := range raggedCounts {
		if offset := uint64(i % 4); offset+count <= t.first.Count {
			parts = append(parts, t.first.part(offset, count, everything, t.order))
		}
	}
	return fmt.Sprintf("%d ranges", len(parts)), t.expect(parts...)
}

func (t trial) endOfNonces() (string, error) {
	var parts []sample
	for _, count := range []uint64{1, 3, 33, 257} {
		if count <= t.last.Count {
			parts = append(parts, t.last.part(t.last.Count-count, count, everything, t.order))
		}
	}
	return fmt.Sprintf("%d ranges", len(parts)), t.expect(parts...)
}

// exactTarget sets the target to a digest, which then wins, and to one less.
func (t trial) exactTarget() (string, error) {
	const count = 9
	target := t.order.Value(t.first.want[count/2].Digest)
	below := sdk.TargetFromInt(new(big.Int).Sub(target.Int(), big.NewInt(1)))
	return "", t.expect(t.first.part(0, count, target, t.order), t.first.part(0, count, below, t.order))
}

func (t trial) overflowingResults() (string, error) {
	return fmt.Sprintf("%d winners in a row", t.last.Count), t.expect(t.last)
}

func (t trial) winners() (string, error) {
	return fmt.Sprintf("exactly the reference's %d in %d nonces", len(t.sparse.want), t.sparse.Count), t.expect(t.sparse)
}

func (t trial) hashCounts() (string, error) {
	for _, count := range []uint64{1, leastDense} {
		work := t.suite.work(3, count, sdk.Target{})
		o, err := t.search(work)
		if err == nil {
			err = checkCount(work, o)
		}
		if err != nil {
			return "", err
		}
	}
	return "", nil
}

func checkCount(work sdk.Work, o outcome) error {
	if o.hashes != work.Count {
		return fmt.Errorf("%d hashes were reported for %d nonces: count each finished nonce once", o.hashes, work.Count)
	}
	return nil
}

// interruption takes the best of a few tries, since a busy machine can delay any one.
func (t trial) interruption() (string, error) {
	best := time.Duration(math.MaxInt64)
	for try := 0; try < 3 && best > t.suite.options.InterruptLimit; try++ {
		result, err := t.interrupt(t.scale.run / 4)
		if err != nil {
			return "", err
		}
		best = min(best, result.delay)
	}
	if best > t.suite.options.InterruptLimit {
		return "", t.slowToInterrupt(best)
	}
	// Nothing of the dropped work may spill into the next.
	return fmt.Sprintf("stopped in %v", best.Round(time.Millisecond)), t.expect(t.first.part(0, 1, everything, t.order))
}

// fullSpeed fills every lane with launches of the size that mining uses, over more nonces than the
// reference has time for. Each winner is confirmed; the sparse sample, the odds and a second
// search, which gives every nonce to another thread, stand in for the rest.
func (t trial) fullSpeed() (string, error) {
	speed, err := t.interrupt(t.scale.run / 2)
	if err != nil {
		return "", err
	}
	const shift = 13
	count := min(max(uint64(speed.hashesPerSecond*t.scale.run.Seconds()), leastDense), 1<<32-1) | 1
	oneIn := max(count/t.runWinners, uint64(t.sparse.Target.HashesPerSolution())+1)
	work := t.suite.workAtEnd(count, sdk.TargetOneIn(oneIn))
	o, err := t.search(work)
	if err != nil {
		return "", inRange(work, err)
	}
	if expected := float64(count) / float64(oneIn); math.Abs(float64(len(o.solutions))-expected) > 7*math.Sqrt(expected)+7 {
		return "", inRange(work, fmt.Errorf("%d winners were found where about %.0f are due: "+
			"hash every nonce of a large batch, and count no others", len(o.solutions), expected))
	}
	whole, err := t.suite.confirm(t.ctx, work, o.solutions)
	if err != nil {
		return "", err
	}
	overlap := min(count, t.sparse.Count)
	whole.want = append(whole.want, t.sparse.part(t.sparse.Count-overlap, overlap, work.Target, t.order).want...)
	slices.SortFunc(whole.want, byNonce)
	whole.want = slices.CompactFunc(whole.want, func(a, b sdk.Solution) bool { return a.Nonce == b.Nonce })
	if err := whole.compare(o.solutions); err != nil {
		return "", inRange(work, err)
	}
	if err := checkCount(work, o); err != nil {
		return "", err
	}
	if err := t.expect(whole.part(shift, count-shift, work.Target, t.order)); err != nil {
		return "", fmt.Errorf("two searches of the same nonces disagree, so one of them is wrong: %w", err)
	}
	return fmt.Sprintf("%d winners in %d nonces", len(whole.want), count), nil
}
