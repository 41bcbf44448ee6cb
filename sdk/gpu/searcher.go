package gpu

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

// usualWinners are fetched along with their count, which spares nearly every launch a second copy.
const usualWinners = 15

// searcher is the sdk.Searcher of a Kernel.
type searcher struct {
	kernel    Kernel
	algorithm string
	device    *Device
	launcher  Launcher

	plans []Plan
	plan  Plan
	// tuned is set once plan is known to be the best.
	tuned bool
	lanes []lane
}

// lane is what one launch in flight needs to itself.
type lane struct {
	queue            driver.Queue
	results, scratch driver.Buffer
}

func (s *searcher) open(ctx context.Context) error {
	if s.kernel.Source.Main != "" {
		if err := s.device.Load(s.kernel.Source); err != nil {
			return err
		}
	}
	if s.kernel.Attach != nil {
		launcher, err := s.kernel.Attach(ctx, s.device)
		if err != nil {
			return err
		}
		s.launcher = launcher
	}
	// OpenCL only estimates free memory, and other programs may hold most of it.
	const mostHalvings = 4
	err := s.useFirstPlan()
	for errors.Is(err, driver.ErrOutOfMemory) && len(s.plans) > 0 && s.device.halvings < mostHalvings {
		s.device.halvings++
		err = cmp.Or(s.freeScratch(), s.useFirstPlan())
	}
	return err
}

// useFirstPlan lists the plans, and uses the cached one or else the first whose memory can be had.
func (s *searcher) useFirstPlan() error {
	if err := s.listPlans(); err != nil {
		return err
	}
	if plan, cached := s.cachedPlan(); cached && s.use(plan) == nil {
		s.tuned = true
		return nil
	}
	err := s.use(s.plans[0])
	for errors.Is(err, driver.ErrOutOfMemory) && len(s.plans) > 1 {
		s.plans = s.plans[1:]
		err = s.use(s.plans[0])
	}
	return err
}

// listPlans keeps those of the kernel's plans that the device can launch.
func (s *searcher) listPlans() error {
	s.plans = nil
	plans := s.device.GridPlans("search")
	if s.kernel.Plans != nil {
		var err error
		if plans, err = s.kernel.Plans(s.device); err != nil {
			return err
		}
	}
	for _, plan := range plans {
		function, err := s.device.Function(plan.Entry)
		if err != nil {
			return err
		}
		listed := slices.ContainsFunc(s.plans, func(other Plan) bool { return other.String() == plan.String() })
		if !listed && plan.GroupSize <= function.MaxGroupSize() && plan.SharedBytes <= function.MaxSharedBytes() {
			s.plans = append(s.plans, plan)
		}
	}
	if len(s.plans) == 0 {
		return sdk.Invalidf("the device cannot launch the kernel with these parameters: try a smaller %s", GroupSizeParameter)
	}
	return nil
}

// use gives a plan its lanes and their memory.
func (s *searcher) use(plan Plan) error {
	s.plan = plan
	if err := s.freeScratch(); err != nil {
		return err
	}
	count := s.Shape().Lanes
	for len(s.lanes) < count {
		if err := s.addLane(); err != nil {
			return err
		}
	}
	for i := 0; i < count && plan.ScratchBytes > 0; i++ {
		var err error
		if s.lanes[i].scratch, err = s.device.Alloc(plan.ScratchBytes); err != nil {
			return err
		}
	}
	return nil
}

func (s *searcher) freeScratch() error {
	for i := range s.lanes {
		if err := s.device.Free(s.lanes[i].scratch); err != nil {
			return err
		}
		s.lanes[i].scratch = driver.Buffer{}
	}
	return nil
}

func (s *searcher) addLane() error {
	queue, err := s.device.NewQueue()
	if err != nil {
		return err
	}
	results, err := s.device.Alloc(resultsSize)
	if err != nil {
		return err
	}
	s.lanes = append(s.lanes, lane{queue: queue, results: results})
	return s.lanes[len(s.lanes)-1].clearResults()
}

func (l lane) clearResults() error {
	return l.queue.Write(l.results, 0, make([]byte, resultsHeaderSize))
}

func (s *searcher) Prepare(ctx context.Context, setup sdk.Setup) error {
	return s.launcher.Prepare(ctx, setup)
}

func (s *searcher) Shape() sdk.Shape { return s.plan.shape(s.device.Units) }

func (s *searcher) Search(laneIndex int, batch sdk.Work) ([]sdk.Solution, error) {
	lane := s.lanes[laneIndex]
	words := Words
	if s.kernel.Words != nil {
		words = s.kernel.Words
	}
	job, err := encodeJob(batch, words(batch.Data))
	if err != nil {
		return nil, err
	}
	err = s.launcher.Launch(Batch{Queue: lane.queue, Plan: s.plan, Count: batch.Count, Job: job, Results: lane.results, Scratch: lane.scratch})
	if err != nil {
		return nil, err
	}
	count, winners, err := lane.takeResults()
	switch {
	case err != nil:
		return nil, err
	case count > batch.Count:
		return nil, fmt.Errorf("the kernel reported %d winners among %d nonces", count, batch.Count)
	case count > resultsCapacity:
		return sdk.SearchInHalves(s, laneIndex, batch)
	}
	var solutions []sdk.Solution
	for winner := range slices.Chunk(winners, winnerSize) {
		solutions = append(solutions, decodeWinner(winner, batch.Start, s.kernel.ExtraSize))
	}
	return solutions, nil
}

// takeResults waits for the launch and empties the results. If their count is past the capacity,
// no winners come with it.
func (l lane) takeResults() (count uint64, winners []byte, err error) {
	results := make([]byte, resultsHeaderSize+usualWinners*winnerSize)
	if err := l.queue.Read(l.results, 0, results); err != nil {
		return 0, nil, err
	}
	switch count = uint64(binary.LittleEndian.Uint32(results)); {
	case count == 0:
		return 0, nil, nil
	case count <= usualWinners:
		winners = results[resultsHeaderSize:][:count*winnerSize]
	case count <= resultsCapacity:
		winners = make([]byte, count*winnerSize)
		err = l.queue.Read(l.results, resultsHeaderSize, winners)
	}
	return count, winners, cmp.Or(err, l.clearResults())
}

func (s *searcher) Close() error { return errors.Join(s.launcher.Close(), s.device.Close()) }
