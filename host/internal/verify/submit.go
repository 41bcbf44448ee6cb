package verify

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/time/rate"

	"github.com/adit-miner/adit/host/internal/dispatch"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/state"
)

const (
	// maxSubmissions lets a device find tens of shares a second on a pool that takes seconds to answer.
	maxSubmissions = 128
	// The log takes a burst of lines about shares, and then so many a second. A flood is still counted.
	logBurst = 20
	logRate  = 2
)

// submit sends a checked solution, and waits only while too many others await their answers.
func (c *Checker) submit(ctx context.Context, f find) {
	job := f.piece.Job
	select {
	case c.submitting <- struct{}{}:
	case <-job.Void:
		c.drop(job, 1)
		return
	}
	c.submissions.Go(func() {
		defer func() { <-c.submitting }()
		if job.IsVoid() {
			c.drop(job, 1)
			return
		}
		// Even after ctx has ended, a source may have a use for it: a node's saves the block.
		sent := time.Now()
		verdict := job.Template.Submit(ctx, f.piece.Space, f.Solution)
		c.record(job, verdict, time.Since(sent))
	})
}

func (c *Checker) record(job *dispatch.Job, verdict source.Verdict, latency time.Duration) {
	shown := latency.Round(100 * time.Microsecond)
	if verdict.Outcome == source.Accepted {
		job.Tally.Note(latency, "")
		c.count(job, state.Shares{Accepted: 1, AcceptedDifficulty: job.Difficulty, LastAccepted: time.Now()})
		if !job.Rehearsal {
			c.log(hclog.Info, "share accepted", "difficulty", job.Difficulty, "latency", shown)
		}
		return
	}
	reason := cmp.Or(verdict.Reason, "no reason given")
	job.Tally.Note(latency, reason)
	if verdict.Outcome == source.Stale {
		c.count(job, state.Shares{Stale: 1})
		c.log(hclog.Info, "share stale", "job", job.ID, "reason", reason, "latency", shown)
		return
	}
	c.count(job, state.Shares{Rejected: 1})
	c.log(hclog.Warn, "share rejected", "job", job.ID, "reason", reason, "latency", shown)
}

func (c *Checker) drop(job *dispatch.Job, solutions int) {
	c.count(job, state.Shares{Stale: uint64(solutions)})
	c.log(hclog.Debug, "stale solutions, not sent", "job", job.ID, "count", solutions)
}

func (c *Checker) count(job *dispatch.Job, shares state.Shares) {
	job.Tally.Count(shares)
	c.config.Tally.Count(shares)
}

// newLogBudget keeps the levels apart, so that a flood of accepted shares hides no rejection.
func newLogBudget() map[hclog.Level]*rate.Limiter {
	budget := map[hclog.Level]*rate.Limiter{}
	for _, level := range []hclog.Level{hclog.Debug, hclog.Info, hclog.Warn} {
		budget[level] = rate.NewLimiter(logRate, logBurst)
	}
	return budget
}

func (c *Checker) log(level hclog.Level, message string, args ...any) {
	if c.logBudget[level].Allow() {
		c.config.Log.Log(level, message, args...)
	}
}
