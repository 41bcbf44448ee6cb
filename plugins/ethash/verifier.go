package ethash

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"
	"time"

	"github.com/adit-miner/adit/sdk"
)

const (
	headerBytes = 32
	inputBytes  = headerBytes + 8

	// verifierCaches is the most caches in memory: the current epoch's and a neighbour's.
	verifierCaches = 2
	// lookAheadDelay is how long an epoch is in use before the next is prepared, which spares
	// short runs the trouble.
	lookAheadDelay = 5 * time.Second
)

// verifier is the reference of one algorithm. It hashes from caches alone.
type verifier struct {
	network networkChoice

	mu sync.Mutex
	// held is in order of use, the latest last.
	held []heldCache
	// fetching is nil unless a cache is on its way. One at a time bounds the memory.
	fetching chan struct{}
}

type heldCache struct {
	epoch epoch
	cache cache
	since time.Time
}

func (v *verifier) reference(ctx context.Context, env sdk.Env, setup sdk.Setup) (sdk.HashFunc, error) {
	network := v.network(env.Params)
	e, err := network.epochOf(setup)
	if err != nil {
		return nil, err
	}
	held, err := v.await(ctx, env, e)
	if err != nil {
		return nil, err
	}
	if next, near := network.upcoming(e, setup); near && time.Since(held.since) >= lookAheadDelay {
		v.lookAhead(env, next)
	}
	rows := e.datasetRows()
	return func(input []byte) (sdk.Output, error) {
		if len(input) != inputBytes {
			return sdk.Output{}, sdk.Invalidf("the input is a header hash and a nonce: %d bytes, not %d", inputBytes, len(input))
		}
		return hashimoto(input[:headerBytes], binary.BigEndian.Uint64(input[headerBytes:]), rows, held.cache.datasetRow), nil
	}, nil
}

func (v *verifier) await(ctx context.Context, env sdk.Env, e epoch) (heldCache, error) {
	for {
		held, pending := v.request(env, e)
		if pending == nil {
			return held, nil
		}
		select {
		case <-pending:
		case <-ctx.Done():
			return heldCache{}, ctx.Err()
		}
	}
}

// request returns the epoch's cache, or else a channel that closes when it is worth asking again.
func (v *verifier) request(env sdk.Env, e epoch) (heldCache, <-chan struct{}) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if i := v.index(e); i >= 0 {
		held := v.held[i]
		v.held = append(slices.Delete(v.held, i, i+1), held)
		return held, nil
	}
	v.startFetch(env, e)
	return heldCache{}, v.fetching
}

func (v *verifier) lookAhead(env sdk.Env, e epoch) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.index(e) < 0 {
		v.startFetch(env, e)
	}
}

func (v *verifier) index(e epoch) int {
	return slices.IndexFunc(v.held, func(h heldCache) bool { return h.epoch == e })
}

// startFetch does nothing while another cache is on its way.
func (v *verifier) startFetch(env sdk.Env, e epoch) {
	if v.fetching != nil {
		return
	}
	v.fetching = make(chan struct{})
	if len(v.held) == verifierCaches {
		v.held = slices.Delete(v.held, 0, 1)
	}
	go v.fetch(env, e)
}

// fetch outlives the call that started it, since the next call will want the same cache.
func (v *verifier) fetch(env sdk.Env, e epoch) {
	c, _ := obtainCache(context.Background(), env, e) // Only cancelling makes it fail.
	v.mu.Lock()
	defer v.mu.Unlock()
	v.held = append(v.held, heldCache{epoch: e, cache: c, since: time.Now()})
	close(v.fetching)
	v.fetching = nil
}
