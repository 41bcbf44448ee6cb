package ethash

import (
	"context"
	"crypto/subtle"
	"runtime"
)

const (
	// cacheRounds is the number of times that the cache is stirred after it is filled.
	cacheRounds = 3
	// cacheSteps is the number of parts in which building a cache reports and can be stopped.
	cacheSteps = 256
)

// buildCache computes an epoch's cache. It calls progress with the steps done, from 0.
func buildCache(ctx context.Context, e epoch, progress func(steps uint64)) (cache, error) {
	c := make(cache, e.cacheBytes())
	items := c.items()
	seed := e.seed()
	*c.item(0) = keccak512(seed[:])

	links := uint64(items) * (1 + cacheRounds)
	var zero, joined [itemBytes]byte
	link := uint64(1)
	for step := range uint64(cacheSteps) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		progress(step)
		for ; link < links*(step+1)/cacheSteps; link++ {
			i := uint32(link % uint64(items))
			other := &zero
			if link >= uint64(items) {
				other = c.item(word(c.item(i)[:], 0) % items)
			}
			subtle.XORBytes(joined[:], c.item((i + items - 1) % items)[:], other[:])
			*c.item(i) = keccak512(joined[:])
		}
		// When all other threads are mining, a new job may be waiting for this one.
		runtime.Gosched()
	}
	return c, nil
}
