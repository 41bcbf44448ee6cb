// Package source defines what the rig needs of a pool or a node. Its subpackages speak the
// protocols.
package source

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
)

// Source is a pool or a node.
type Source interface {
	// Run makes one connection, logs in and delivers jobs in order, until the connection fails or
	// ctx ends. It always returns an error, after which its jobs are void. deliver must not block.
	Run(ctx context.Context, deliver func(Job)) error
}

// Env is what a source is told of its surroundings.
type Env struct {
	Log hclog.Logger
	// Agent is the miner's name for itself, such as "adit/1.0.0".
	Agent string
	// Hashing reports whether any device is at work, and not setting up or paused. It may be nil.
	Hashing func() bool
}

// ErrMisconfigured marks an error of [Source.Run] that no further attempt can cure.
var ErrMisconfigured = errors.New("wrong settings")

// RedirectError ends a connection at the pool's request. The next Run goes to Address.
type RedirectError struct {
	Address string
	// Wait is how long the pool wants to be left alone.
	Wait time.Duration
}

func (e *RedirectError) Error() string { return "redirected to " + e.Address }

// Job is what a source wants searched.
type Job struct {
	// ID is the source's name for the job, and is only for logs.
	ID     string
	Target sdk.Target
	Setup  sdk.Setup
	// Difficulty is the target as the source's users count it.
	Difficulty float64
	// Clean voids all earlier jobs. Otherwise their solutions are still worth submitting.
	Clean bool
	// Expired, unless nil, is all that voids the job, by being closed. A node's job has it, since
	// a block may count whatever has become of the connection.
	Expired  <-chan struct{}
	Template Template
}

// Template makes a job's search space and takes its solutions. It is safe for concurrent use.
type Template interface {
	// Space returns the job's n'th space, counting from 0, or false if it has no more. Spaces
	// differ from each other, and the same n always gives the same one. Two jobs whose first
	// spaces have the same data are the same search, whatever their ids.
	Space(n uint64) (Space, bool)
	// Submit sends a checked solution in the n'th space, and waits for the answer. It gives up
	// by itself, so ctx needs no deadline. A program must not exit before it has returned.
	Submit(ctx context.Context, n uint64, solution sdk.Solution) Verdict
}

// HashrateReporter is a Template whose source takes reports of the rig's speed.
type HashrateReporter interface {
	ReportHashrate(ctx context.Context, hashesPerSecond float64)
}

// Space is one piece of work data, and the nonces that this rig may try on it.
type Space struct {
	Data  []byte
	Start uint64
	Count uint64
}

// Verdict is a source's answer to a solution.
type Verdict struct {
	Outcome Outcome
	// Reason is the source's own text, or what went wrong on the way.
	Reason string
}

// Outcome is the fate of a solution.
type Outcome int

// The outcomes.
const (
	Accepted Outcome = iota + 1
	Rejected
	// Stale means that the job had expired, or that the connection ended without an answer.
	Stale
)

// String returns the outcome in a word.
func (o Outcome) String() string {
	switch o {
	case Accepted:
		return "accepted"
	case Rejected:
		return "rejected"
	case Stale:
		return "stale"
	}
	return fmt.Sprintf("outcome %d", int(o))
}
