// Package verify checks a device's solutions, and submits those that are right.
package verify

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

const (
	referenceTries = 4
	referencePause = 50 * time.Millisecond
)

// Reference hashes in a plugin process that holds no device, so that a faulty device cannot vouch
// for itself. The process is replaced if it dies or freezes. It is safe for concurrent use.
type Reference struct {
	Command   client.Command
	Selection client.Selection
	// Patience is how long a call may take. It doubles with each try, in case the call is only slow.
	Patience time.Duration
	Log      hclog.Logger

	mu      sync.Mutex
	process *client.Client
	users   int
}

// spare returns a Reference like this one, with a process of its own.
func (r *Reference) spare() *Reference {
	return &Reference{Command: r.Command, Selection: r.Selection, Patience: r.Patience, Log: r.Log}
}

// Hold keeps the process, once started, until release is called. Hash needs a hold.
func (r *Reference) Hold() (release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.users++
	return sync.OnceFunc(r.release)
}

func (r *Reference) release() {
	r.mu.Lock()
	r.users--
	process, last := r.process, r.users == 0
	r.mu.Unlock()
	if last && process != nil {
		r.discard(process)
	}
}

// Hash is [client.Client.Hash], tried again on a new process if it fails.
func (r *Reference) Hash(ctx context.Context, setup sdk.Setup, inputs ...[]byte) ([]sdk.Output, error) {
	patience := r.Patience
	try := func() ([]sdk.Output, error) {
		call, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("no answer for %s", patience))
		defer cancel()
		patience *= 2
		process, err := r.connect(call)
		if err != nil {
			return nil, err
		}
		outputs, err := process.Hash(call, r.Selection, setup, inputs...)
		switch {
		case errors.Is(err, sdk.ErrInvalid):
			return nil, backoff.Permanent(err)
		case err != nil && ctx.Err() == nil:
			r.discard(process)
		}
		return outputs, err
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = referencePause
	outputs, err := backoff.Retry(ctx, try, backoff.WithBackOff(pauses), backoff.WithMaxTries(referenceTries),
		backoff.WithNotify(func(err error, _ time.Duration) {
			r.Log.Warn("restarting the process that checks solutions", "error", err)
		}))
	return outputs, backoff.LastError(err)
}

func (r *Reference) connect(ctx context.Context) (*client.Client, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var err error
	if r.process == nil {
		if r.process, err = client.Start(ctx, r.Command, r.Log); err == nil {
			r.Log.Debug("started the process that checks solutions", "pid", r.process.Pid())
		}
	}
	return r.process, err
}

func (r *Reference) discard(process *client.Client) {
	r.mu.Lock()
	if r.process == process {
		r.process = nil
	}
	r.mu.Unlock()
	process.Close()
}
