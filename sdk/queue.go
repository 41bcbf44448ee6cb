package sdk

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

const (
	// solutionsPerBatch is the most solutions that a batch is expected to hold, and the most that
	// may wait for the host before the device does.
	solutionsPerBatch = 1024
	// reportInterval is how long a bare hash count or a step's progress is held back.
	reportInterval = 200 * time.Millisecond
	// longestSilentStep is how long a step of opening is taken to be advancing when it cannot say.
	longestSilentStep = 45 * time.Second
)

// assignment is one piece of the host's work, from its arrival to its last report.
type assignment struct {
	id   uint64
	work Work
	// started counts the nonces handed to lanes, and running the batches not yet finished.
	started uint64
	running int
	refusal error
	unsent  *pluginpb.Report
}

func (a *assignment) waiting() bool { return a.started < a.work.Count }

func (a *assignment) done() bool { return !a.waiting() && a.running == 0 }

func (a *assignment) expectedSolutions(hashes uint64) uint64 {
	return uint64(float64(hashes) / a.work.Target.HashesPerSolution())
}

// drop gives up the nonces that have not been started.
func (a *assignment) drop() { a.work.Count = a.started }

// queue lies between the host's stream and a device's lanes. The host's side never blocks on it,
// so a preemption takes effect even while the lanes wait for their solutions to be taken.
type queue struct {
	mu sync.Mutex
	// workChanged wakes the lanes; eventsDue wakes the sender.
	workChanged, eventsDue *sync.Cond
	closed                 bool

	assignments      []*assignment
	notices, reports []*pluginpb.Event
	unsentSolutions  int
	throttled        bool
	reportedAt       time.Time
	// solutionLimit is the host's. found counts towards it, and so does what the batches under way
	// are expected to find.
	solutionLimit, found, expected uint64
	// latestProgress was reported at progressAt.
	latestProgress *pluginpb.Progress
	progressAt     time.Time

	// cancelPreparation is set while the device prepares for the set-up `preparing`.
	cancelPreparation context.CancelFunc
	preparing         Setup
}

// newQueue returns a queue whose waiting calls all return once ctx ends.
func newQueue(ctx context.Context) *queue {
	q := &queue{solutionLimit: math.MaxUint64, latestProgress: &pluginpb.Progress{}, progressAt: time.Now()}
	q.workChanged, q.eventsDue = sync.NewCond(&q.mu), sync.NewCond(&q.mu)
	context.AfterFunc(ctx, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.closed = true
		q.wakeAll()
	})
	return q
}

func (q *queue) wakeAll() {
	q.workChanged.Broadcast()
	q.eventsDue.Signal()
}

// assign takes a command from the host.
func (q *queue) assign(command *pluginpb.Assign, family Family) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.assignments)+len(command.GetWork()) > pluginpb.MaxQueuedWork {
		return fmt.Errorf("the host queued more than %d pieces of work", pluginpb.MaxQueuedWork)
	}
	q.solutionLimit = cmp.Or(command.GetSolutionLimit(), q.solutionLimit)
	if command.GetPreempt() {
		for _, a := range q.assignments {
			a.drop()
		}
	}
	for _, message := range command.GetWork() {
		a := &assignment{id: message.GetId(), unsent: &pluginpb.Report{}}
		if a.work, a.refusal = workFromProto(message, family); a.refusal != nil {
			a.drop()
		}
		q.assignments = append(q.assignments, a)
	}
	// A preparation outlives a pause and a new block: only another seed makes it useless.
	if next := q.head(); next != nil && q.cancelPreparation != nil && !bytes.Equal(next.work.Setup.Seed, q.preparing.Seed) {
		q.cancelPreparation()
	}
	q.wakeAll()
	return nil
}

func (q *queue) head() *assignment {
	if i := slices.IndexFunc(q.assignments, (*assignment).waiting); i >= 0 {
		return q.assignments[i]
	}
	return nil
}

// awaitWork returns the work that is next, or false once the queue is closed. It calls cancel if
// work with another seed replaces that work.
func (q *queue) awaitWork(cancel context.CancelFunc) (Work, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed {
		if next := q.head(); next != nil {
			q.preparing, q.cancelPreparation = next.work.Setup, cancel
			return next.work, true
		}
		q.workChanged.Wait()
	}
	return Work{}, false
}

// refuse gives up all waiting work that has this set-up.
func (q *queue) refuse(setup Setup, reason error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, a := range q.assignments {
		if a.waiting() && a.work.Setup.Equal(setup) {
			a.refusal = reason
			a.drop()
		}
	}
	q.eventsDue.Signal()
}

// take waits for a batch of at most size nonces. It returns a nil assignment if the next work
// has another set-up, or the queue is closed.
func (q *queue) take(setup Setup, size uint64) (*assignment, Work) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed {
		a := q.head()
		switch {
		case a == nil:
		case !a.work.Setup.Equal(setup):
			return nil, Work{}
		case q.unsentSolutions > 2*solutionsPerBatch || q.found+q.expected >= q.solutionLimit:
			q.throttled = true
		default:
			room := min(q.solutionLimit-q.found-q.expected, solutionsPerBatch)
			if limit := float64(room) * a.work.Target.HashesPerSolution(); limit < float64(size) {
				size = uint64(limit)
			}
			batch := a.work.Slice(a.started, min(size, a.work.Count-a.started))
			a.started += batch.Count
			a.running++
			q.expected += a.expectedSolutions(batch.Count)
			return a, batch
		}
		q.workChanged.Wait()
	}
	return nil, Work{}
}

// finish records a batch from take.
func (q *queue) finish(a *assignment, hashes uint64, solutions []Solution) {
	q.mu.Lock()
	defer q.mu.Unlock()
	a.running--
	a.unsent.Hashes += hashes
	for _, solution := range solutions {
		a.unsent.Solutions = append(a.unsent.Solutions,
			&pluginpb.Solution{Nonce: solution.Nonce, Output: outputToProto(solution.Output)})
	}
	q.unsentSolutions += len(solutions)
	q.found += uint64(len(solutions))
	if expected := a.expectedSolutions(hashes); expected > 0 {
		q.expected -= expected
		q.workChanged.Broadcast()
	}
	// Left to the sender, a report would take in other lanes' batches by luck, and with slow
	// batches that is a large part of the rate.
	q.cutReports()
}
