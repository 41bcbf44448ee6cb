package verify

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/dispatch"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/state"
)

// maxSubmissions lets a device find tens of shares a second on a pool that takes seconds to answer.
const maxSubmissions = 128

// suspectRejections, with no share accepted, point to the settings: algorithms of one family get
// work that looks alike.
const suspectRejections = 3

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
			c.log.Log(hclog.Info, "share accepted", "difficulty", job.Difficulty, "latency", shown)
		}
		return
	}
	reason := cmp.Or(verdict.Reason, "no reason given")
	job.Tally.Note(latency, reason)
	if verdict.Outcome == source.Stale {
		c.count(job, state.Shares{Stale: 1})
		c.log.Log(hclog.Info, "share stale", "job", job.ID, "reason", reason, "latency", shown)
		return
	}
	c.count(job, state.Shares{Rejected: 1})
	c.log.Log(hclog.Warn, "share rejected", "job", job.ID, "reason", reason, "latency", shown)
	if shares := job.Tally.Shares(); shares.Accepted == 0 && shares.Rejected >= suspectRejections {
		c.hintAtAlgorithm.Do(func() {
			c.config.Log.Error("the pool has rejected every share, though each passed adit's own check: check -a, --param and " +
				"--diff-factor, since jobs for " + c.config.Algorithm.Name() + " look the same as those for a related algorithm or network")
		})
	}
}

func (c *Checker) drop(job *dispatch.Job, solutions int) {
	c.count(job, state.Shares{Stale: uint64(solutions)})
	c.log.Log(hclog.Debug, "stale solutions, not sent", "job", job.ID, "count", solutions)
}

func (c *Checker) count(job *dispatch.Job, shares state.Shares) {
	job.Tally.Count(shares)
	c.config.Tally.Count(shares)
}
