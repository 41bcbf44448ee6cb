package cabi

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/adit-miner/adit/sdk"
)

const (
	// capacity is far more winners than a batch of real work has, and few enough for the
	// conformance suite to overflow.
	capacity = 256
	// crowd is the most winners that a batch may be expected to hold without a risk of overflow.
	crowd = capacity * 3 / 4
	// room lies behind it, so that a library which ignores the capacity is caught and does no harm.
	room = 2048
	// maxLanes keeps a slip in adit_open from taking all memory.
	maxLanes = 4096
)

// searcher is a device that the library drives.
type searcher struct {
	library *library
	env     sdk.Env
	device  *cDevice
	pinner  runtime.Pinner
	// solutions has a buffer for each lane.
	solutions [][]cSolution
	// overflowed has crowded batches split before they are searched, so that none is hashed again.
	// The first is let overflow, which shows a library that cannot cope with it.
	overflowed atomic.Bool
}

func (l *library) open(env sdk.Env, device cDevice) (sdk.Searcher, error) {
	s := &searcher{library: l, env: env, device: &device}
	device.setup, _ = l.setup(env.Params, sdk.Setup{})
	s.pinner.Pin(s.device)
	if l.Open != nil {
		if err := failure(l.Open(s.device)); err != nil {
			s.pinner.Unpin()
			return nil, err
		}
	}
	if device.lanes < 1 || device.lanes > maxLanes {
		return nil, errors.Join(fmt.Errorf("adit_open asks for %d lanes, not 1 to %d", device.lanes, maxLanes), s.Close())
	}
	for range device.lanes {
		s.solutions = append(s.solutions, make([]cSolution, capacity+room))
	}
	return s, nil
}

func (s *searcher) Prepare(ctx context.Context, setup sdk.Setup) (err error) {
	if s.device.setup, err = s.library.setup(s.env.Params, setup); err != nil || s.library.Prepare == nil {
		return err
	}
	var done, total uint64
	for ctx.Err() == nil {
		if err := failure(s.library.Prepare(s.device, &done, &total)); err != nil {
			return err
		}
		if total > 0 {
			s.env.Progress("preparing", done, total)
		}
		if done >= total {
			return nil
		}
	}
	return ctx.Err()
}

func (s *searcher) Shape() sdk.Shape {
	return sdk.Shape{Lanes: len(s.solutions), Granule: uint64(s.device.granule)}
}

func (s *searcher) Search(lane int, batch sdk.Work) ([]sdk.Solution, error) {
	if s.overflowed.Load() && float64(batch.Count) > crowd*batch.Target.HashesPerSolution() {
		return sdk.SearchInHalves(s, lane, batch)
	}
	work := cWork{start: batch.Start, count: uint32(batch.Count), target: batch.Target}
	copy(work.data[:], batch.Data)
	buffer := s.solutions[lane]
	var found uint32
	switch message := s.library.Search(s.device, uint32(lane), &work, buffer, &found); {
	case message != "":
		return nil, failure(message)
	case buffer[capacity] != cSolution{}:
		return nil, errors.New("adit_search stored more solutions than its capacity: count the others, and do not store them")
	case found > capacity && found > work.count:
		return nil, fmt.Errorf("adit_search reported %d winners among %d nonces", found, work.count)
	case found > capacity:
		s.overflowed.Store(true)
		return sdk.SearchInHalves(s, lane, batch)
	}
	solutions := make([]sdk.Solution, found)
	for i, solution := range buffer[:found] {
		solutions[i] = sdk.Solution{Nonce: solution.nonce, Output: s.library.output(solution.output)}
	}
	return solutions, nil
}

func (s *searcher) Close() error {
	if s.library.Close != nil {
		s.library.Close(s.device)
	}
	s.pinner.Unpin()
	return nil
}
