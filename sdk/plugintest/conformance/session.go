package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

const noLimit = math.MaxUint64

// Session is an open device under test.
type Session struct {
	suite  *Suite
	stream *client.Stream
	stop   context.CancelCauseFunc
	large  bool
	lastID uint64
	ended  bool
	// solutions counts all that the device has reported.
	solutions uint64
	// hashesPerSecond is 0 until it has been measured.
	hashesPerSecond float64
}

func openSession(ctx context.Context, suite *Suite, options client.MineOptions, large bool) (*Session, error) {
	ctx, stop := context.WithCancelCause(ctx)
	s := &Session{suite: suite, stop: stop, large: large}
	var err error
	if s.stream, err = suite.miner.Mine(ctx, options); err == nil {
		// A rig, too, sends a limit before the device is ready.
		err = s.stream.LimitSolutions(noLimit)
	}
	for err == nil {
		var event client.Event
		if event, err = s.receive(); event == (client.Ready{}) {
			return s, nil
		}
	}
	stop(err)
	return nil, err
}

// Ended reports whether a failure has left the device unfit for further checks.
func (s *Session) Ended() bool { return s.ended }

// Close releases the device, and fails if the plugin could not.
func (s *Session) Close() error {
	if s.ended {
		return nil
	}
	defer s.stop(nil)
	defer s.watch().Stop()
	return s.stream.Close()
}

// watch ends the session unless the timer is stopped.
func (s *Session) watch() *time.Timer {
	return time.AfterFunc(s.suite.options.Patience, func() { s.stop(s.suite.silence()) })
}

// receive passes over empty reports, with which a device that is stuck could go on for ever.
func (s *Session) receive() (client.Event, error) {
	defer s.watch().Stop()
	for {
		event, err := s.stream.Recv()
		if r, ok := event.(client.Report); !ok || r.WorkID != s.lastID || r.Done || r.Hashes > 0 || len(r.Solutions) > 0 {
			return event, err
		}
	}
}

// outcome is the sum of the reports on one piece of work.
type outcome struct {
	hashes    uint64
	solutions []sdk.Solution
	done      bool
}

func (s *Session) assign(work sdk.Work) error {
	s.lastID++
	return s.stream.Assign(client.Assignment{ID: s.lastID, Work: work})
}

// awaitReport adds the next report on the work last assigned to the outcome.
func (s *Session) awaitReport(o *outcome) (err error) {
	defer func() {
		if s.ended = err != nil; s.ended {
			s.stop(err)
		}
	}()
	for {
		event, err := s.receive()
		if err != nil {
			return err
		}
		switch event := event.(type) {
		case client.Refusal:
			return errors.New("the device refused valid work: " + event.Reason)
		case client.Report:
			if event.WorkID != s.lastID {
				return fmt.Errorf("the device reported on work %d while it had work %d: no report may follow the one marked done",
					event.WorkID, s.lastID)
			}
			s.solutions += uint64(len(event.Solutions))
			o.hashes, o.solutions, o.done = o.hashes+event.Hashes, append(o.solutions, event.Solutions...), event.Done
			return nil
		}
	}
}

func (s *Session) awaitEnd(o *outcome) error {
	for !o.done {
		if err := s.awaitReport(o); err != nil {
			return err
		}
	}
	return nil
}

// search runs work to its end.
func (s *Session) search(work sdk.Work) (outcome, error) {
	var o outcome
	if err := s.assign(work); err != nil {
		return o, err
	}
	err := s.awaitEnd(&o)
	return o, err
}

// searchWithin runs work to its end, and is only ever ready for so many more solutions.
func (s *Session) searchWithin(lead uint64, work sdk.Work) (outcome, error) {
	var o outcome
	allow := func() error { return s.stream.LimitSolutions(s.solutions + lead) }
	err := cmp.Or(allow(), s.assign(work))
	for err == nil && !o.done {
		err = cmp.Or(s.awaitReport(&o), allow())
	}
	return o, cmp.Or(err, s.stream.LimitSolutions(noLimit))
}

// interruption is what became of endless work that was dropped.
type interruption struct {
	hashesPerSecond float64
	delay           time.Duration
}

// interrupt lets the device run for a while after its first report, and then drops its work.
func (s *Session) interrupt(after time.Duration) (interruption, error) {
	var o outcome
	began := time.Now()
	if err := s.assign(s.suite.work(0, 1<<32, sdk.Target{})); err != nil {
		return interruption{}, err
	}
	if err := s.awaitReport(&o); err != nil {
		return interruption{}, err
	}
	time.Sleep(after)
	if err := s.stream.Preempt(); err != nil {
		return interruption{}, err
	}
	preempted := time.Now()
	// Without this, a device that ignores the command would report on its work for hours.
	giveUp := time.AfterFunc(giveUpFactor*s.suite.options.InterruptLimit, func() { s.stop(s.slowToInterrupt(time.Since(preempted))) })
	defer giveUp.Stop()
	err := s.awaitEnd(&o)
	return interruption{float64(o.hashes) / time.Since(began).Seconds(), time.Since(preempted)}, err
}

// giveUpFactor times the limit is how long an interruption is waited for.
const giveUpFactor = 10

func (s *Session) slowToInterrupt(delay time.Duration) error {
	return fmt.Errorf("the device went on for %v after a new block, and the limit is %v: "+
		"make the smallest batch (the granule) smaller, and start no batch after a preemption",
		delay.Round(time.Millisecond), s.suite.options.InterruptLimit)
}
