package solo

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/header"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/sdk"
)

const (
	// shutdownGrace is how long a node has to answer once the miner is stopping.
	shutdownGrace = 2 * time.Second
	// codeUndecodable is the one RPC error that judges a block. Others, such as that of a node
	// that is still starting, are worth another try.
	codeUndecodable = -22
)

func (j *job) Submit(ctx context.Context, n uint64, solution sdk.Solution) source.Verdict {
	if j.solved.Swap(true) {
		return source.Verdict{Outcome: source.Stale, Reason: "this rig already has a block at this height"}
	}
	block := j.block(counter(n), solution.Nonce)
	id := reversed(header.SHA256d(block[:sdk.HeaderSize]))
	verdict := j.node.deliverBlock(ctx, fmt.Sprintf("%d-%x", j.height, id), hex.EncodeToString(block))
	j.solved.Store(verdict.Outcome != source.Rejected)
	if verdict.Outcome == source.Accepted {
		j.node.env.Log.Info("the node accepted a block", "height", j.height, "hash", hex.EncodeToString(id[:]))
	}
	return verdict
}

// deliverBlock submits a block until the node answers or ctx ends. It is on disk meanwhile.
func (n *Node) deliverBlock(ctx context.Context, name, block string) source.Verdict {
	n.underWay.Store(name, true)
	defer n.underWay.Delete(name)
	// The node does not wait for the disk, nor the disk for the node.
	saved := make(chan string, 1)
	go func() { saved <- n.keep(name, block) }()

	first, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, cancel) })()
	verdict, err := n.submit(first, block)
	path := <-saved
	if err != nil {
		n.env.Log.Warn("the node has not taken a found block; trying until it does", "error", err, "saved_in", path)
		verdict, err = n.insist(ctx, block)
	}
	switch {
	case err == nil:
		forget(path)
		return verdict
	case path == "":
		return source.Verdict{Outcome: source.Stale, Reason: "the node never answered, and the block could not be saved"}
	}
	return source.Verdict{Outcome: source.Stale, Reason: "the node never answered; the block is saved in " + path}
}

// keep saves a block, among the temporary files if need be, and returns its path or "".
func (n *Node) keep(name, block string) string {
	path, err := n.saved.save(name, block)
	if err != nil {
		var again error
		path, again = writeNew("", "adit-block-"+name+"-*"+blockExtension, block)
		n.env.Log.Error("cannot save a found block in its folder; --block-dir names another", "error", errors.Join(err, again))
	}
	return path
}

// forget removes a block's file. If that fails, the block is only submitted once more.
func forget(path string) { _ = os.Remove(path) }

// resubmit sends a block that the node never answered in an earlier run. Any attempts after the
// first go on in the background.
func (n *Node) resubmit(ctx context.Context, background *sync.WaitGroup, name, block string) {
	if _, taken := n.underWay.Load(name); taken {
		return
	}
	settle := func(verdict source.Verdict, err error) error {
		if err == nil {
			n.env.Log.Info("submitted a saved block", "block", name, "outcome", verdict.Outcome, "reason", verdict.Reason)
			forget(n.saved.path(name))
		}
		return err
	}
	if err := settle(n.submit(ctx, block)); err != nil {
		n.env.Log.Warn("the node has not taken a saved block", "file", n.saved.path(name), "error", err)
		background.Go(func() { _ = settle(n.insist(ctx, block)) })
	}
}

// insist repeats submit until the node has judged the block or ctx ends.
func (n *Node) insist(ctx context.Context, block string) (source.Verdict, error) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, MaxInterval: 2 * time.Second, Multiplier: 2, RandomizationFactor: 0.5}
	return backoff.Retry(ctx, func() (source.Verdict, error) { return n.submit(ctx, block) }, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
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
	case objection == "prev-blk-not-found": // A node that has crashed may have to fetch its tip again.
		return source.Verdict{}, errors.New("the node lacks the block before it")
	case objection == "" || objection == "duplicate": // Only an attempt whose answer was lost makes a duplicate.
		return source.Verdict{Outcome: source.Accepted}, nil
	case strings.Contains(objection, "inconclusive") || strings.HasPrefix(objection, "stale"):
		return source.Verdict{Outcome: source.Stale, Reason: source.Printable(objection)}, nil
	}
	return source.Verdict{Outcome: source.Rejected, Reason: source.Printable(objection)}, nil
}
