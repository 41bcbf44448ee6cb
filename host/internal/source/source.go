// Package source defines what the rig needs of a pool or a node. Its subpackages speak the
// protocols.
package source

import (
	"context"

	"github.com/adit-miner/adit/sdk"
)

// Source is a pool or a node.
type Source interface {
	// Run makes one connection, logs in and delivers jobs in order, until the connection fails or
	// ctx ends. It always returns an error, after which its jobs are void. deliver must not block.
	Run(ctx context.Context, deliver func(Job)) error
}

// Job is what a source wants searched.
type Job struct {
	// ID is the source's name for the job, and is only for logs.
	ID     string
	Target sdk.Target
	Setup  sdk.Setup
	// Difficulty is the target as the source's users count it.
	Difficulty float64
	// Clean voids all earlier jobs. Otherwise their solutions are still worth submitting.
	Clean    bool
	Template Template
}

// Template makes a job's search space and takes its solutions. It is safe for concurrent use.
type Template interface {
	// Space returns the job's n'th space, counting from 0, or false if it has no more. Spaces
	// differ from each other, and the same n always gives the same one. Two jobs whose first
	// spaces have the same data are the same search, whatever their ids.
	Space(n uint64) (Space, bool)
	// Submit sends a checked solution in the n'th space, and waits for the answer.
	Submit(ctx context.Context, n uint64, solution sdk.Solution) Verdict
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
