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
	run  func(exercise) (note string, err error)
}

// Checks are what a device must pass, simplest first.
var Checks = []Check{
	{"ragged-ranges", exercise.raggedRanges},
	{"end-of-nonces", exercise.endOfNonces},
	{"exact-target", exercise.exactTarget},
	{"hash-counts", exercise.hashCounts},
	{"interruption", exercise.interruption},
	{"overflowing-results", exercise.overflowingResults},
	{"solution-limit", exercise.solutionLimit},
	{"winners", exercise.winners},
	{"full-speed", exercise.fullSpeed},
}

// Run makes a check. The note says what was covered, and an error what to fix.
func (s *Session) Run(ctx context.Context, check Check) (note string, err error) {
	ctx, cancel := s.suite.patiently(ctx)
	defer cancel()
	samples, err := s.suite.samplesFor(ctx, s.large)
	if err != nil {
		return "", err
	}
	return check.run(exercise{s, samples, ctx, s.suite.info.DigestOrder})
}

// exercise is what a check works with.
type exercise struct {
	*Session
	*samples
	ctx   context.Context
	order sdk.ByteOrder
}

// raggedCounts lie beside the widths of vectors, warps and work groups.
var raggedCounts = []uint64{1, 2, 7, 9, 17, 33, 63, 65, 255, 257, 1023}

func (e exercise) raggedRanges() (string, error) {
	parts := []sample{e.carry}
	for i, count := range raggedCounts {
		if offset := uint64(i % 4); offset+count <= e.first.Count {
			parts = append(parts, e.first.part(offset, count, everything, e.order))
		}
	}
	return fmt.Sprintf("%d ranges", len(parts)), e.expect(parts...)
}

func (e exercise) endOfNonces() (string, error) {
	var parts []sample
	for _, count := range []uint64{1, 3, 33, 257} {
		if count <= e.last.Count {
			parts = append(parts, e.last.part(e.last.Count-count, count, everything, e.order))
		}
	}
	return fmt.Sprintf("%d ranges", len(parts)), e.expect(parts...)
}

// exactTarget sets the target to a digest, which then wins, and to one less.
func (e exercise) exactTarget() (string, error) {
	const count = 9
	target := e.order.Value(e.first.want[count/2].Digest)
	below := sdk.TargetFromInt(new(big.Int).Sub(target.Int(), big.NewInt(1)))
	return "", e.expect(e.first.part(0, count, target, e.order), e.first.part(0, count, below, e.order))
}

// floodCount is more winners than any result buffer is likely to hold.
const floodCount = 5003

// overflowingResults makes every nonce win, in batches as large as the device takes. The digests
// are compared where the reference has them.
func (e exercise) overflowingResults() (string, error) {
	count, err := e.noncesIn(e.runTime)
	if err != nil {
		return "", err
	}
	flood := sample{Work: e.suite.workAtEnd(max(min(count, floodCount), e.last.Count, 2*leastDense), everything)}
	o, err := e.search(flood.Work)
	if err != nil {
		return "", inRange(flood.Work, err)
	}
	flood.want = make([]sdk.Solution, flood.Count)
	for i := range flood.Count {
		flood.want[i].Nonce = flood.Start + i
	}
	for _, solution := range slices.Concat(o.solutions, e.last.want) {
		if flood.Contains(solution.Nonce) {
			flood.want[solution.Nonce-flood.Start] = solution
		}
	}
	if err := flood.compare(o.solutions); err != nil {
		return "", inRange(flood.Work, err)
	}
	return fmt.Sprintf("%d winners in a row", flood.Count), nil
}

// solutionLimit stays a few solutions ahead of the device, as a rig does under a very easy target.
func (e exercise) solutionLimit() (string, error) {
	const lead = 3
	want := e.first.part(0, leastDense, everything, e.order)
	o, err := e.searchWithin(lead, want.Work)
	if err == nil {
		err = want.compare(o.solutions)
	}
	if err != nil {
		return "", fmt.Errorf("at the host's limit on solutions, keep them all, and go on when it is raised: %w", inRange(want.Work, err))
	}
	return "", nil
}

// noncesIn estimates what the device hashes in some time. Measuring it lets the batches grow to
// their full size.
func (e exercise) noncesIn(duration time.Duration) (uint64, error) {
	if e.hashesPerSecond == 0 {
		result, err := e.interrupt(e.runTime / 2)
		if err != nil {
			return 0, err
		}
		e.hashesPerSecond = result.hashesPerSecond
	}
	return uint64(e.hashesPerSecond * duration.Seconds()), nil
}

func (e exercise) winners() (string, error) {
	return fmt.Sprintf("exactly the reference's %d in %d nonces", len(e.sparse.want), e.sparse.Count), e.expect(e.sparse)
}

func (e exercise) hashCounts() (string, error) {
	for _, count := range []uint64{1, leastDense} {
		work := e.suite.work(3, count, sdk.Target{})
		o, err := e.search(work)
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
func (e exercise) interruption() (string, error) {
	best := time.Duration(math.MaxInt64)
	for try := 0; try < 3 && best > e.suite.options.InterruptLimit; try++ {
		result, err := e.interrupt(e.runTime / 4)
		if err != nil {
			return "", err
		}
		best = min(best, result.delay)
	}
	if best > e.suite.options.InterruptLimit {
		return "", e.slowToInterrupt(best)
	}
	// Nothing of the dropped work may spill into the next.
	return fmt.Sprintf("stopped in %v", best.Round(time.Millisecond)), e.expect(e.first.part(0, 1, everything, e.order))
}

// fullSpeed fills every lane with launches of the size that mining uses, over more nonces than the
// reference has time for. Each winner is confirmed; the sparse sample, the odds and a second
// search, which gives every nonce to another thread, stand in for the rest.
func (e exercise) fullSpeed() (string, error) {
	count, err := e.noncesIn(e.runTime)
	if err != nil {
		return "", err
	}
	const shift = 13
	count = min(max(count, leastDense), 1<<32-1) | 1
	oneIn := max(count/e.runWinners, uint64(e.sparse.Target.HashesPerSolution())+1)
	work := e.suite.workAtEnd(count, sdk.TargetOneIn(oneIn))
	o, err := e.search(work)
	if err != nil {
		return "", inRange(work, err)
	}
	if expected := float64(count) / float64(oneIn); math.Abs(float64(len(o.solutions))-expected) > 7*math.Sqrt(expected)+7 {
		return "", inRange(work, fmt.Errorf("%d winners were found where about %.0f are due: "+
			"hash every nonce of a large batch, and count no others", len(o.solutions), expected))
	}
	whole, err := e.suite.confirm(e.ctx, work, o.solutions)
	if err != nil {
		return "", err
	}
	overlap := min(count, e.sparse.Count)
	whole.want = append(whole.want, e.sparse.part(e.sparse.Count-overlap, overlap, work.Target, e.order).want...)
	slices.SortFunc(whole.want, byNonce)
	whole.want = slices.CompactFunc(whole.want, func(a, b sdk.Solution) bool { return a.Nonce == b.Nonce })
	if err := whole.compare(o.solutions); err != nil {
		return "", inRange(work, err)
	}
	if err := checkCount(work, o); err != nil {
		return "", err
	}
	if err := e.expect(whole.part(shift, count-shift, work.Target, e.order)); err != nil {
		return "", fmt.Errorf("two searches of the same nonces disagree, so one of them is wrong: %w", err)
	}
	return fmt.Sprintf("%d winners in %d nonces", len(whole.want), count), nil
}
