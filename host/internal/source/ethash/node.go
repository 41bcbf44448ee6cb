package ethash

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/sdk"
)

const (
	defaultPollInterval = 500 * time.Millisecond
	// workTimeout is how long a node may have no block to seal, as after its start.
	workTimeout = 10 * time.Second
	// blockLifetime is how long a found block is worth sending: seven blocks, as an uncle.
	blockLifetime = 90 * time.Second
	// lastAttemptTimeout is how long a block that is on its way may delay the exit.
	lastAttemptTimeout = 5 * time.Second
)

// Node is a node that hands out work by eth_getWork, and pays its own etherbase.
type Node struct {
	options  source.Options
	env      source.Env
	client   *jsonrpc.Client
	identity identity
	// current is the work that the node gave last.
	current atomic.Pointer[work]
	// sealed cuts the wait for the next poll short.
	sealed chan struct{}
}

// NewNode checks the options, and connects to nothing yet.
func NewNode(options source.Options, env source.Env) (*Node, error) {
	if options.PayoutAddress != "" {
		return nil, errors.New("getwork pays the node's own etherbase: set the address there, not by --coinbase-addr")
	}
	client, err := jsonrpc.NewClient(options, env)
	if err != nil {
		return nil, err
	}
	return &Node{options: options, env: env, client: client, identity: newIdentity(), sealed: make(chan struct{}, 1)}, nil
}

// Run implements [source.Source].
func (n *Node) Run(ctx context.Context, deliver func(source.Job)) error {
	var last *work
	// A poll that fails must not void a block that is being checked.
	epochOver := make(chan struct{})
	for hadWork := time.Now(); ; {
		var result json.RawMessage
		if err := n.client.Call(ctx, &result, "eth_getWork"); err == nil {
			w, err := parseGetWork(result)
			if err != nil {
				return fmt.Errorf("malformed reply to eth_getWork: %w", err)
			}
			if last == nil || w != *last {
				job := w.job(w.voids(last), nodeJob{n, w})
				if job.Clean {
					close(epochOver)
					epochOver = make(chan struct{})
				}
				job.Expired = epochOver
				n.current.Store(&w)
				deliver(job)
			}
			last, hadWork = &w, time.Now()
		} else if !refused(err) || time.Since(hadWork) >= workTimeout {
			return err
		}
		select {
		case <-time.After(cmp.Or(n.options.PollInterval, defaultPollInterval)):
		case <-n.sealed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// refused tells an answer from a failure to get one.
func refused(err error) bool {
	_, answered := errors.AsType[*jsonrpc.Error](err)
	return answered
}

type nodeJob struct {
	node *Node
	work work
}

func (j nodeJob) Space(n uint64) (source.Space, bool) { return j.work.space(n, j.node.identity) }

// Submit tries until the node answers. A repeat is harmless, as a node says true to it.
func (j nodeJob) Submit(ctx context.Context, _ uint64, solution sdk.Solution) source.Verdict {
	attempts, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastAttemptTimeout, cancel) })()
	accepted, err := backoff.Retry(attempts, func() (accepted bool, err error) {
		err = j.node.client.Call(attempts, &accepted, "eth_submitWork", j.work.proof(solution)...)
		if refused(err) || err != nil && ctx.Err() != nil {
			err = backoff.Permanent(err)
		}
		return accepted, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)), backoff.WithMaxElapsedTime(blockLifetime))
	err = backoff.LastError(err)
	switch {
	case accepted:
		select {
		case j.node.sealed <- struct{}{}:
		default:
		}
		return source.Verdict{Outcome: source.Accepted}
	case refused(err):
		return source.Verdict{Outcome: source.Rejected, Reason: err.Error()}
	case err != nil:
		return source.Verdict{Outcome: source.Stale, Reason: "unanswered: " + err.Error()}
	case j.node.current.Load().header != j.work.header:
		return source.Verdict{Outcome: source.Stale, Reason: "the node has moved on to other work"}
	}
	return source.Verdict{Outcome: source.Rejected, Reason: "no reason given"}
}

// ReportHashrate implements [source.HashrateReporter].
func (j nodeJob) ReportHashrate(ctx context.Context, hashesPerSecond float64) {
	if n := j.node; n.options.ReportHashrate {
		if err := n.client.Call(ctx, new(bool), "eth_submitHashrate", n.identity.hashrate(hashesPerSecond)...); err != nil {
			n.env.Log.Debug("the hash rate was not reported", "reason", err)
		}
	}
}
