package solo

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/header"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/sdk"
)

const (
	// retryWindow is how long Submit keeps trying. After it, the block waits in its file for the
	// next connection to the node.
	retryWindow = time.Minute
	// shutdownGrace is how long a node has to answer once the miner is stopping.
	shutdownGrace = 2 * time.Second
	// codeUndecodable is the one RPC error that judges a block. Others, such as that of a node
	// that is still starting, are worth another try.
	codeUndecodable = -22
)

func (j *job) Submit(ctx context.Context, n uint64, solution sdk.Solution) source.Verdict {
	if j.won.Load() {
		return source.Verdict{Outcome: source.Stale, Reason: "this rig already has a block at this height"}
	}
	block := j.block(counter(n), solution.Nonce)
	id := reversed(header.SHA256d(block[:sdk.HeaderSize]))
	verdict := j.node.deliverBlock(ctx, fmt.Sprintf("%d-%x", j.height, id), hex.EncodeToString(block))
	if verdict.Outcome == source.Accepted {
		j.won.Store(true)
		j.node.env.Log.Info("the node accepted a block", "height", j.height, "hash", hex.EncodeToString(id[:]))
	}
	return verdict
}

// deliverBlock submits a block until the node answers. It is on disk from the first failure on.
func (n *Node) deliverBlock(ctx context.Context, name, block string) source.Verdict {
	first, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, cancel) })()
	verdict, err := n.submit(first, block)
	if err == nil {
		return verdict
	}

	path, saveErr := n.saved.save(name, block)
	if saveErr != nil {
		// The log is the last place left for it.
		n.env.Log.Error("cannot save a found block", "error", saveErr, "block", block)
		path = "the log"
	}
	n.env.Log.Warn("the node has not answered a found block", "error", err, "saved_in", path)

	ctx, stop := context.WithTimeout(ctx, retryWindow)
	defer stop()
	pauses := &backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, MaxInterval: 2 * time.Second, Multiplier: 2, RandomizationFactor: 0.5}
	verdict, err = backoff.Retry(ctx, func() (source.Verdict, error) { return n.submit(ctx, block) }, backoff.WithBackOff(pauses))
	if err != nil {
		return source.Verdict{Outcome: source.Stale, Reason: "the node never answered; the block is saved in " + path}
	}
	n.saved.remove(name)
	return verdict
}

// submit makes one attempt. An error means that the node has not judged the block.
func (n *Node) submit(ctx context.Context, block string) (source.Verdict, error) {
	var objection string
	err := n.rpc.Call(ctx, &objection, "submitblock", block)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == codeUndecodable {
		return source.Verdict{Outcome: source.Rejected, Reason: refusal.Message}, nil
	}
	switch {
	case err != nil:
		return source.Verdict{}, err
	case objection == "" || objection == "duplicate": // Only an attempt whose answer was lost makes a duplicate.
		return source.Verdict{Outcome: source.Accepted}, nil
	case strings.Contains(objection, "inconclusive") || strings.HasPrefix(objection, "stale"):
		return source.Verdict{Outcome: source.Stale, Reason: source.Printable(objection)}, nil
	}
	return source.Verdict{Outcome: source.Rejected, Reason: source.Printable(objection)}, nil
}

// resubmitSaved offers the node the blocks that it never answered, in this run or an earlier one.
func (n *Node) resubmitSaved(ctx context.Context) {
	for name, block := range n.saved.all() {
		verdict, err := n.submit(ctx, block)
		if err != nil {
			n.env.Log.Warn("the node has not answered a saved block", "block", name, "error", err)
			return
		}
		n.env.Log.Info("submitted a saved block", "block", name, "outcome", verdict.Outcome, "reason", verdict.Reason)
		n.saved.remove(name)
	}
}
