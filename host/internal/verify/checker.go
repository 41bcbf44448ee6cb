package verify

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/dispatch"
	"github.com/adit-miner/adit/host/internal/logging"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

const (
	// A device is allowed to find window solutions beyond those that have been sent or dropped. More
	// would only wait and go stale. The allowance grows in steps, each of which costs a message.
	window        = 128
	allowanceStep = window / 4
	// capacity is the number of waiting solutions at which a plugin that ignores its allowance is
	// no longer read.
	capacity = 1024
	// A call to the reference holds as many solutions as it can hash in about batchTime. One hash
	// may take a microsecond or a second.
	batchTime = 200 * time.Millisecond
	maxBatch  = window / 2
	// A device has failed once its suspicion reaches suspicionLimit. An invalid solution adds
	// invalidWeight and a valid one takes 1 away, so a few close together count and a rare one does not.
	invalidWeight  = 10
	suspicionLimit = 25
)

// ErrUnreliable is the failure of a device that keeps returning invalid solutions.
var ErrUnreliable = errors.New("the device keeps returning invalid solutions")

// Config says whose solutions a [Checker] takes.
type Config struct {
	Algorithm sdk.Info
	Reference *Reference
	// Tally is the device's.
	Tally *state.Tally
	// Fail is told when the device is unreliable, or the reference cannot be made to work.
	Fail func(error)
	Log  hclog.Logger
}

// find is a solution and the work that it came from.
type find struct {
	sdk.Solution
	piece *dispatch.Piece
}

// Checker carries the solutions of one plugin process to their outcome. No method but Run blocks.
type Checker struct {
	config  Config
	release func()
	// open ends with Close.
	open  context.Context
	close context.CancelFunc
	// arrived wakes Run; room tells the device that Full or Allowance may have changed.
	arrived, room chan struct{}
	// submitting holds a token for each submission that awaits its answer.
	submitting      chan struct{}
	submissions     sync.WaitGroup
	log             logging.Limited
	hintAtAlgorithm sync.Once

	mu             sync.Mutex
	waiting        []find
	expected       *sdk.Setup
	suspicion      int
	valid, invalid int
	// Of the solutions added, those cleared have been sent or dropped.
	added, cleared uint64
}

// NewChecker returns a Checker, whose Run must be called.
func NewChecker(config Config) *Checker {
	c := &Checker{
		config:     config,
		release:    config.Reference.Hold(),
		arrived:    make(chan struct{}, 1),
		room:       make(chan struct{}, 1),
		submitting: make(chan struct{}, maxSubmissions),
		log:        logging.Limit(config.Log),
	}
	c.open, c.close = context.WithCancel(context.Background())
	return c
}

// Add takes a report's solutions, all of them even if the Checker is full.
func (c *Checker) Add(piece *dispatch.Piece, solutions []sdk.Solution) {
	if len(solutions) == 0 {
		return
	}
	c.count(piece.Job, state.Shares{Found: uint64(len(solutions))})
	finds := make([]find, 0, len(solutions))
	for _, solution := range solutions {
		if err := piece.Claim(solution.Nonce); err != nil {
			c.condemn(find{solution, piece}, err)
		} else {
			finds = append(finds, find{solution, piece})
		}
	}
	c.queue(finds)
	c.advance(len(solutions), len(solutions)-len(finds))
}

func (c *Checker) advance(added, cleared int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	steps := c.cleared / allowanceStep
	c.added, c.cleared = c.added+uint64(added), c.cleared+uint64(cleared)
	if c.cleared/allowanceStep > steps {
		signal(c.room)
	}
}

// Allowance returns how many solutions the device should find in all, and whether it has.
func (c *Checker) Allowance() (limit uint64, reached bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	limit = c.cleared/allowanceStep*allowanceStep + window
	return limit, c.added >= limit
}

func (c *Checker) queue(finds []find) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting = append(c.waiting, finds...)
	signal(c.arrived)
}

// Expect has the reference prepare a set-up, so that the first solution need not wait for it.
func (c *Checker) Expect(setup sdk.Setup) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.expected = &setup
	signal(c.arrived)
}

// Full reports whether the caller should add nothing until [Checker.Room] says so.
func (c *Checker) Full() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.waiting) >= capacity
}

// Room delivers when a Checker that was full no longer is, and when the allowance grows.
func (c *Checker) Room() <-chan struct{} { return c.room }

// MostlyValid reports whether at least half of the checked solutions were right.
func (c *Checker) MostlyValid() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.valid >= c.invalid
}

// Close says that nothing more will be added.
func (c *Checker) Close() { c.close() }

// Run returns once the Checker is closed and every solution has its outcome. The end of ctx
// hurries that: solutions that are unanswered are then stale, and so are all but the best of those
// that are unchecked.
func (c *Checker) Run(ctx context.Context) {
	defer c.submissions.Wait()
	defer c.release()
	c.checkAll(ctx)
	<-c.open.Done()
	c.checkBest(ctx)
}

func (c *Checker) checkAll(ctx context.Context) {
	for size := 1; ctx.Err() == nil; {
		closed := c.open.Err() != nil
		if batch := c.take(size); len(batch) > 0 {
			size = c.check(ctx, batch, size)
			c.advance(0, len(batch))
			continue
		}
		if closed {
			return
		}
		c.warm()
		select {
		case <-c.arrived:
		case <-c.open.Done():
		}
	}
}

// take returns up to size solutions of one piece.
func (c *Checker) take(size int) []find {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := 0
	for n < min(size, len(c.waiting)) && c.waiting[n].piece == c.waiting[0].piece {
		n++
	}
	if len(c.waiting) >= capacity && len(c.waiting)-n < capacity {
		signal(c.room)
	}
	batch := c.waiting[:n]
	c.waiting = c.waiting[n:]
	return batch
}

func (c *Checker) warm() {
	c.mu.Lock()
	setup := c.expected
	c.expected = nil
	c.mu.Unlock()
	if setup == nil {
		return
	}
	// The device refuses an invalid set-up too, and that is where the operator hears of it.
	_, err := c.config.Reference.Hash(c.open, *setup)
	if err != nil && !errors.Is(err, sdk.ErrInvalid) {
		c.failReference(err)
	}
}

func (c *Checker) failReference(err error) {
	c.config.Fail(fmt.Errorf("solutions cannot be checked: %w", err))
}

// check settles or submits a batch, and returns the size for the next. If ctx ends first, the
// batch goes back to wait.
func (c *Checker) check(ctx context.Context, batch []find, size int) int {
	job := batch[0].piece.Job
	if job.IsVoid() {
		c.drop(job, len(batch))
		return size
	}
	began := time.Now()
	outputs, err := c.hash(ctx, c.config.Reference, batch)
	elapsed := time.Since(began)
	switch {
	case err == nil:
		c.judge(ctx, batch, outputs)
	case ctx.Err() != nil:
		c.queue(batch)
	default:
		c.drop(job, len(batch))
		c.failReference(err)
	}
	if elapsed > batchTime {
		return max(size/2, 1)
	}
	return min(max(size, 2*len(batch)), maxBatch)
}

func (c *Checker) hash(ctx context.Context, reference *Reference, batch []find) ([]sdk.Output, error) {
	piece := batch[0].piece
	inputs := make([][]byte, len(batch))
	for i, f := range batch {
		inputs[i] = c.config.Algorithm.Family.Input(piece.Data, f.Nonce)
	}
	return reference.Hash(ctx, piece.Setup, inputs...)
}

func (c *Checker) judge(ctx context.Context, batch []find, outputs []sdk.Output) {
	for i, f := range batch {
		switch {
		case !f.Equal(outputs[i]):
			c.condemn(f, errors.New("the reference gives another result"))
		case !f.piece.Target.MetBy(f.Digest, c.config.Algorithm.DigestOrder):
			c.condemn(f, errors.New("the digest misses the target"))
		default:
			c.vouch()
			c.submit(ctx, f)
		}
	}
}

func (c *Checker) vouch() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.valid++
	c.suspicion = max(c.suspicion-1, 0)
}

func (c *Checker) condemn(f find, reason error) {
	c.count(f.piece.Job, state.Shares{Invalid: 1})
	c.log.Log(hclog.Warn, "invalid solution, not sent", "nonce", f.Nonce, "reason", reason)
	c.mu.Lock()
	c.invalid++
	c.suspicion += invalidWeight
	unreliable := c.suspicion >= suspicionLimit
	c.mu.Unlock()
	if unreliable {
		c.config.Fail(fmt.Errorf("%w: %w", ErrUnreliable, reason))
	}
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
