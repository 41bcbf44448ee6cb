package ethash

import (
	"context"
	"runtime"
)

const (
	// cacheRounds is the number of times that the cache is stirred after it is filled.
	cacheRounds = 3
	// cacheSteps is the number of parts in which building a cache reports and can be stopped.
	cacheSteps   = 256
	stepsPerPass = cacheSteps / (1 + cacheRounds)
)

// buildCache computes an epoch's cache. It calls progress with the steps done, from 0.
//
// The first pass makes each item the hash of the one before. The others first XOR that one with
// a partner, which the item's old value picks.
func buildCache(ctx context.Context, e epoch, w worker, progress func(steps uint64)) (cache, error) {
	c := make(cache, e.cacheBytes())
	items := c.items()
	seed := e.seed()
	*c.item(0) = keccak512(seed[:])

	none := new([itemBytes]byte)
	previous, i := c.item(0), uint32(1)
	for step := range uint64(cacheSteps) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		progress(step)
		for end := uint32(uint64(items) * (step%stepsPerPass + 1) / stepsPerPass); i < end; i++ {
			partner, ahead := none, none
			if step >= stepsPerPass {
				partner, ahead = c.partner(i), c.partner(min(i+lookAheadLinks, items-1))
			}
			w.link(c.item(i), previous, partner, ahead)
			previous = c.item(i)
		}
		i %= items
		// When all other threads are mining, a new job may be waiting for this one.
		runtime.Gosched()
	}
	return c, nil
}

// lookAheadLinks is how early a partner is asked for, so that it arrives from memory in time.
const lookAheadLinks = 4

func (c cache) partner(index uint32) *[itemBytes]byte {
	return c.item(word(c.item(index)[:], 0) % c.items())
}
