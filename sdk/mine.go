package sdk

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/adit-miner/adit/sdk/internal/pace"
	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

// miner drives one device for the length of one Mine call.
type miner struct {
	searcher Searcher
	queue    *queue
	// stop ends the call with a cause.
	stop context.CancelCauseFunc
	// tuner is nil once there is no tuning left to do.
	tuner Tuner
	shape Shape
	pacer *pace.Pacer
}

func mine(stream pluginpb.Plugin_MineServer, algorithm Algorithm, env Env, open *pluginpb.Open) error {
	backend := slices.Index(algorithm.BackendNames, open.GetSelection().GetBackend())
	if backend < 0 {
		return Invalidf("%s has no %q back end", algorithm.Name(), open.GetSelection().GetBackend())
	}
	ctx, stop := context.WithCancelCause(stream.Context())
	m := &miner{queue: newQueue(ctx), stop: stop}
	env.Progress = m.queue.progress
	// Returning from the call is what unblocks these two.
	go func() { stop(receive(stream, m.queue, algorithm.Family)) }()
	go func() { stop(send(stream, m.queue)) }()

	opening, opened := context.WithCancel(ctx)
	defer opened()
	go m.queue.repeatProgress(opening)

	request := OpenRequest{DeviceID: open.GetDeviceId(), Threads: int(open.GetThreads()), Nonces: open.GetNonces(), Algorithm: algorithm}
	searcher, err := algorithm.Backends[backend].Open(ctx, env, request)
	if err != nil {
		stop(err)
		return err
	}
	m.searcher = searcher
	if !open.GetSkipTuning() {
		m.tuner, _ = searcher.(Tuner)
	}
	if err = selfTest(ctx, algorithm, env, searcher); err == nil {
		opened()
		m.queue.announceReady()
		err = m.run(ctx)
	}
	stop(err)
	if err = context.Cause(ctx); errors.Is(err, io.EOF) {
		err = nil
	}
	if closeErr := searcher.Close(); err == nil {
		return closeErr
	}
	return err
}

func receive(stream pluginpb.Plugin_MineServer, q *queue, family Family) error {
	for {
		command, err := stream.Recv()
		if err != nil {
			return err
		}
		if err := q.assign(command.GetAssign(), family); err != nil {
			return err
		}
	}
}

func send(stream pluginpb.Plugin_MineServer, q *queue) error {
	for events := q.awaitEvents(); events != nil; events = q.awaitEvents() {
		for _, event := range events {
			if err := stream.Send(event); err != nil {
				return err
			}
		}
	}
	return nil
}

// run alternates between preparing for a set-up and searching all the work that has it.
func (m *miner) run(ctx context.Context) error {
	for {
		work, ready, err := m.prepareNext(ctx)
		if err != nil || ctx.Err() != nil {
			return err
		}
		if !ready {
			continue
		}
		if m.tuner != nil {
			if err := m.tuner.Tune(ctx, work); err != nil {
				return err
			}
			m.tuner = nil
		}
		shape := m.searcher.Shape()
		fresh := m.pacer == nil || shape != m.shape
		if fresh {
			m.shape, m.pacer = shape, pace.New(shape.Granule, shape.MaxBatch)
		}
		var lanes sync.WaitGroup
		count := max(shape.Lanes, 1)
		for lane := range count {
			lanes.Go(func() {
				if fresh {
					pace.Stagger(lane, count)
				}
				m.runLane(lane, work.Setup)
			})
		}
		lanes.Wait()
	}
}

// prepareNext waits for work and prepares the device for it. The work is not ready if it was
// refused, or replaced meanwhile.
func (m *miner) prepareNext(ctx context.Context) (work Work, ready bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	work, ok := m.queue.awaitWork(cancel)
	if !ok {
		return work, false, nil
	}
	err = m.searcher.Prepare(ctx, work.Setup)
	switch {
	case ctx.Err() != nil:
		return work, false, nil
	case errors.Is(err, ErrInvalid):
		m.queue.refuse(work.Setup, err)
		return work, false, nil
	}
	return work, err == nil, err
}

func (m *miner) runLane(lane int, setup Setup) {
	for {
		size := m.pacer.Size()
		assignment, batch := m.queue.take(setup, size)
		if assignment == nil {
			return
		}
		began := time.Now()
		solutions, err := m.searcher.Search(lane, batch)
		if err != nil {
			m.stop(err)
			return
		}
		if batch.Count == size {
			m.pacer.Observe(size, time.Since(began))
		}
		m.queue.finish(assignment, batch.Count, solutions)
	}
}
