// Package solo mines the header family on the operator's own node, by getblocktemplate.
package solo

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/sdk"
)

const (
	// defaultPollInterval is for a node that does not long-poll.
	defaultPollInterval = time.Second
	// refreshInterval is the time between plain requests beside a long poll. They bring new fees
	// and a new time, and show that the node still answers.
	refreshInterval = 20 * time.Second
)

// Node is a node with Bitcoin Core's RPC.
type Node struct {
	options   source.Options
	algorithm sdk.Info
	env       source.Env
	rpc       *jsonrpc.Client
	saved     savedBlocks
	// underWay holds the names of the blocks that this run has found and is submitting.
	underWay sync.Map
}

// New checks the options, and connects to nothing yet.
func New(options source.Options, algorithm sdk.Info, env source.Env) (*Node, error) {
	if options.PayoutAddress == "" {
		return nil, errors.New("solo mining needs an address to pay: give --coinbase-addr")
	}
	rpc, err := jsonrpc.NewClient(options, env)
	if err != nil {
		return nil, err
	}
	saved, err := newSavedBlocks(options)
	if err != nil {
		return nil, err
	}
	return &Node{options: options, algorithm: algorithm, env: env, rpc: rpc, saved: saved}, nil
}

// Run implements [source.Source].
func (n *Node) Run(ctx context.Context, deliver func(source.Job)) error {
	script, err := n.payoutScript(ctx)
	if err != nil {
		return err
	}
	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for name, block := range n.saved.all() {
		n.resubmit(ctx, &background, name, block)
	}
	payee := payee{script: script}
	rand.Read(payee.salt[:])

	var previous *job
	tipMoved := make(chan struct{})
	return n.watch(ctx, &background, func(template *template) error {
		next, err := newJob(n, template, payee)
		if err != nil {
			return fmt.Errorf("unusable block template: %w", err)
		}
		if previous == nil && slices.Contains(template.Capabilities, "proposal") {
			if err := n.propose(ctx, next); err != nil {
				return err
			}
		}
		newTip := previous != nil && previous.header.Previous != next.header.Previous
		if newTip {
			close(tipMoved)
			tipMoved = make(chan struct{})
		}
		deliver(source.Job{
			ID:         fmt.Sprint(template.Height),
			Target:     next.target,
			Difficulty: source.Difficulty(next.target, 1),
			Clean:      previous == nil || newTip,
			Expired:    tipMoved,
			Template:   next,
		})
		previous = next
		return nil
	})
}

// payoutScript has the node validate the address, as only it knows its chain's address formats.
func (n *Node) payoutScript(ctx context.Context) ([]byte, error) {
	var address struct {
		IsValid, IsMWEB bool
		ScriptPubKey    string
		WitnessVersion  int `json:"witness_version"`
	}
	if err := n.rpc.Call(ctx, &address, "validateaddress", n.options.PayoutAddress); err != nil {
		return nil, err
	}
	script, err := hex.DecodeString(address.ScriptPubKey)
	var fault string
	switch {
	case !address.IsValid:
		fault = "is not valid on the node's chain"
	case address.IsMWEB:
		fault = "is an MWEB address, which a coinbase cannot pay"
	case address.WitnessVersion > 1:
		fault = "has a witness version whose coins anyone could spend"
	case err != nil || len(script) == 0:
		fault = "has no script that the node can give"
	default:
		return script, nil
	}
	return nil, fmt.Errorf("%w: the payout address %q %s", source.ErrMisconfigured, n.options.PayoutAddress, fault)
}

// propose has the node check a block in all but its proof of work. A chain with rules of its own,
// such as payments to others, is better found out now than at the first block.
func (n *Node) propose(ctx context.Context, j *job) error {
	var objection string
	proposal := map[string]string{"mode": "proposal", "data": hex.EncodeToString(j.block(counter(0), 0))}
	if err := n.rpc.Call(ctx, &objection, "getblocktemplate", proposal); err != nil {
		return err
	}
	if objection != "" && !strings.Contains(objection, "inconclusive") {
		return fmt.Errorf("the node would refuse a block made from its template: %s", source.Printable(objection))
	}
	return nil
}

// watch hands each new template to use, until that or the node fails.
//
// A long poll is never abandoned for a newer one: the node would keep one of its few RPC threads
// waiting for each, until none was left to take a block.
func (n *Node) watch(ctx context.Context, polls *sync.WaitGroup, use func(*template) error) error {
	// polled is nil while no long poll is out. It yields nil for one that brought nothing new.
	var polled chan *template
	var latest *template
	failed := false
	for {
		if latest == nil {
			if err := n.rpc.Call(ctx, &latest, "getblocktemplate", templateRequest{Rules: knownRules}); err != nil {
				return err
			}
		}
		if latest == nil {
			return errors.New("the node's block template is null")
		}
		if err := use(latest); err != nil {
			return err
		}
		// After a failed long poll, one plain interval passes, so that failures cannot spin.
		if id := latest.LongPollID; polled == nil && id != "" && !failed {
			result := make(chan *template, 1)
			polls.Go(func() { result <- n.longPoll(ctx, id) })
			polled = result
		}
		interval := refreshInterval
		if polled == nil {
			interval = cmp.Or(n.options.PollInterval, defaultPollInterval)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case latest = <-polled:
			polled, failed = nil, latest == nil
		case <-time.After(interval):
			latest, failed = nil, false
		}
	}
}

// longPoll waits for a template that differs from the one with that id. It returns nil on failure,
// which a plain request then either explains or survives.
func (n *Node) longPoll(ctx context.Context, id string) *template {
	var next template
	if err := n.rpc.Wait(ctx, &next, "getblocktemplate", templateRequest{Rules: knownRules, LongPollID: id}); err != nil {
		n.env.Log.Debug("the long poll failed", "error", err)
		return nil
	}
	if next.LongPollID == id {
		return nil
	}
	return &next
}
