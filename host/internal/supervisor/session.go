package supervisor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/time/rate"

	"github.com/adit-miner/adit/host/internal/dispatch"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/host/internal/verify"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

// reminderInterval spaces the log lines about a condition that comes back with every job.
const reminderInterval = time.Minute

var errStopped = errors.New("the plugin did not stop in time")

// session is the life of one plugin process on a device.
type session struct {
	tenure  *tenure
	program *Program
	view    sdk.Device
	log     hclog.Logger
	checker *verify.Checker
	// skipTuning starts the device with a cached or default configuration.
	skipTuning bool

	// stop asks for an orderly end, and fail ends the session at once.
	stopping, alive context.Context
	stop            context.CancelFunc
	fail            context.CancelCauseFunc
	// busy ends when the plugin first loads the device, and settled when it first hashes or has
	// nothing to hash.
	busy, settled         context.Context
	markBusy, markSettled context.CancelFunc
	held                  atomic.Bool
	woken                 chan struct{}
	// done is closed after err is set. A session that was stopped has no error.
	done chan struct{}
	err  error

	mu        sync.Mutex
	published activity

	// The rest belongs to run until done is closed.
	activity
	stream   *client.Stream
	queue    dispatch.Queue
	watchdog watchdog
	meter    state.Meter
	// stall is the watchdog's patience once the device is ready.
	stall time.Duration
	began time.Time
	ready bool
	// allowance is the limit on solutions that the plugin was last sent.
	allowance uint64
	// job is the newest that was ordered, hashed the newest that was reported on, and refused the
	// newest that the plugin would not do.
	job, hashed, refused *dispatch.Job
	refusal              string
	firstHashes          time.Time

	remindIdle, remindThrottled rate.Sometimes
}

func newSession(t *tenure, program *Program, view sdk.Device) *session {
	s := &session{
		tenure: t, program: program, view: view, log: t.log, stall: t.firstStall, began: time.Now(),
		woken: make(chan struct{}, 1), done: make(chan struct{}),
		remindIdle:      rate.Sometimes{Interval: reminderInterval},
		remindThrottled: rate.Sometimes{Interval: reminderInterval},
	}
	s.published.status = state.Starting
	s.stopping, s.stop = context.WithCancel(t.ctx)
	s.alive, s.fail = context.WithCancelCause(context.Background())
	s.busy, s.markBusy = context.WithCancel(context.Background())
	s.settled, s.markSettled = context.WithCancel(context.Background())
	s.checker = verify.NewChecker(verify.Config{
		Algorithm: program.Info, Reference: program.reference, Tally: &t.tally, Fail: s.fail, Log: s.log,
	})
	return s
}

// wake has the session look at its orders.
func (s *session) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// hold leaves the device to another session, or takes it back.
func (s *session) hold(held bool) {
	s.held.Store(held)
	s.wake()
}

// end stops the session, and waits until its process has gone.
func (s *session) end() {
	s.stop()
	<-s.done
}

func (s *session) wasStable() bool {
	return s.lastHashes.Sub(s.firstHashes) >= s.tenure.config.Timing.Stable && s.checker.MostlyValid()
}

func (s *session) run() error {
	defer s.stop()
	// A plugin is given a third of the drain to hand in its last solutions.
	defer context.AfterFunc(s.stopping, func() {
		time.AfterFunc(s.tenure.config.Timing.Drain/3, func() { s.fail(errStopped) })
	})()
	process, err := client.Start(s.stopping, s.program.Command, s.log)
	if err == nil {
		defer process.Close()
		s.pid = process.Pid()
		err = s.mine(process)
	}
	s.fail(err)
	s.checker.Close()
	if s.stopping.Err() != nil {
		return nil
	}
	return context.Cause(s.alive)
}

// mine is the session's loop. It stops taking events while the checker is full, but it always
// takes orders.
func (s *session) mine(process *client.Client) (err error) {
	s.watchdog = watchdog{fail: s.fail}
	defer s.watchdog.watch(0)
	options := s.program.MineOptions(s.view, s.tenure.first.Device.Threads)
	options.SkipTuning = s.skipTuning
	s.stream, err = process.Mine(s.alive, options)
	if err != nil {
		return err
	}
	events := make(chan client.Event)
	go s.receive(events)

	for stopping := s.stopping.Done(); ; {
		if err := s.allow(); err != nil {
			return err
		}
		if err := s.feed(); err != nil {
			return err
		}
		if stopping == nil && s.queue.Empty() {
			return nil
		}
		s.publish()
		s.watchdog.watch(s.patience())
		incoming := events
		if s.checker.Full() {
			incoming = nil
		}
		select {
		case event := <-incoming:
			if err := s.handle(time.Now(), event); err != nil {
				return err
			}
		case <-s.checker.Room():
		case <-s.woken:
		case <-stopping:
			stopping = nil
		case <-s.alive.Done():
			return context.Cause(s.alive)
		}
	}
}

// allow tells the device how many solutions the checker is ready for.
func (s *session) allow() error {
	var limit uint64
	if limit, s.blocked = s.checker.Allowance(); s.blocked {
		s.throttle(time.Now())
	}
	if limit == s.allowance {
		return nil
	}
	s.allowance = limit
	return s.stream.LimitSolutions(limit)
}

func (s *session) receive(events chan<- client.Event) {
	for {
		event, err := s.stream.Recv()
		if err != nil {
			s.fail(err)
			return
		}
		select {
		case events <- event:
		case <-s.alive.Done():
			return
		}
	}
}

// patience returns how long the plugin may now be silent, or 0 if it owes nothing.
func (s *session) patience() time.Duration {
	switch {
	case !s.ready:
		return s.tenure.config.Timing.Stall
	case s.blocked || s.queue.Empty():
		return 0
	}
	return s.stall
}

// feed brings the device's queue into line with the orders.
func (s *session) feed() error {
	orders := s.tenure.currentOrders()
	job := orders.Job
	if !orders.sameProcess(s.tenure.first) {
		job = nil
	}
	if job != nil && job != s.job {
		if s.job == nil || !job.Setup.Equal(s.job.Setup) {
			s.checker.Expect(job.Setup)
		}
		s.job = job
	}
	if !s.ready {
		s.status = state.Starting
		return nil
	}

	s.status, s.reason = state.Idle, ""
	switch {
	case job == nil:
		s.reason = "waiting for a job"
	case job == s.refused:
		s.status, s.reason, job = state.Refused, s.refusal, nil
	case orders.Pause != "" || s.held.Load() || s.stopping.Err() != nil:
		s.status, job = state.Mining, nil
	}
	preempt := s.queue.Follow(job)
	work := s.queue.Fill()
	if job != nil && !s.queue.Empty() {
		s.status = state.Mining
	} else {
		s.markSettled()
	}
	if job != nil && s.queue.Empty() {
		s.reason = "every nonce that the pool allows for this job has been handed out"
		s.remindIdle.Do(func() { s.log.Warn("idle until the next job: "+s.reason, "job", job.ID) })
	}

	switch {
	case preempt:
		return s.stream.Preempt(work...)
	case len(work) > 0:
		return s.stream.Assign(work...)
	}
	return nil
}

func (s *session) handle(now time.Time, event client.Event) error {
	switch event := event.(type) {
	case client.Ready:
		s.ready = true
		s.stall = max(s.stall, s.tenure.config.Timing.firstBatchAfter(now.Sub(s.began)))
		s.log.Info("device ready", "name", s.view.Name, "backend", s.view.Backend, "algorithm", s.program.Info.Name())
	case client.Progress:
		s.watchdog.reassure(now)
		s.advance(now, state.Progress(event))
		if event.Step == sdk.TuningStep {
			s.markBusy()
		}
	case client.Refusal:
		return s.handleRefusal(event)
	case client.Report:
		return s.handleReport(now, event)
	}
	return nil
}

func (s *session) advance(now time.Time, progress state.Progress) {
	if progress.Done >= progress.Total {
		progress = state.Progress{}
	} else if progress.Step != s.progress.Step {
		s.log.Info("preparing", "step", progress.Step)
	}
	s.progress, s.lastProgress = progress, now
}

func (s *session) handleRefusal(refusal client.Refusal) error {
	piece := s.queue.Remove(refusal.WorkID)
	if piece == nil {
		return fmt.Errorf("the plugin refused work %d, which it does not hold", refusal.WorkID)
	}
	if refusal.Reason != s.refusal {
		s.log.Error("the plugin refuses the job", "job", piece.Job.ID, "reason", refusal.Reason)
	}
	s.refusal = refusal.Reason
	if piece.Job == s.job {
		s.refused = s.job
		s.tenure.noteRefusal(s, s.job)
	}
	return nil
}

func (s *session) handleReport(now time.Time, report client.Report) error {
	piece, err := s.queue.Record(now, report)
	if err != nil {
		return err
	}
	s.checker.Add(piece, report.Solutions)
	if report.Throttled {
		s.throttle(now)
	}
	if report.Hashes == 0 {
		return nil
	}
	silence := s.watchdog.reassure(now)
	s.tenure.countHashes(now, report.Hashes, silence)
	if s.hashed == nil {
		s.firstHashes, s.hashed = now, piece.Job
		s.stall = max(s.tenure.config.Timing.Stall, 2*silence)
		s.markBusy()
		s.markSettled()
	}
	s.meter.Add(now, report.Hashes, silence)
	s.lastHashes, s.measured = now, s.meter.Measured()
	if next := piece.Successor; report.Done && next != nil && next.Clean {
		s.log.Debug("left the old block", "job", next.ID, "after", now.Sub(next.Arrived))
	}
	if job := piece.Job; job == s.job && job != s.hashed {
		s.hashed, s.refusal = job, ""
	}
	return nil
}

func (s *session) throttle(now time.Time) {
	s.lastThrottled = now
	s.remindThrottled.Do(func() { s.log.Warn("throttling the device: " + throttleReason) })
}
