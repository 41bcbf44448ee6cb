// Package pace sizes batches of nonces by time.
package pace

import (
	"cmp"
	"sync"
	"time"
)

const (
	// Latency is how long a batch should take from launch to result. It bounds the wait for a
	// new block, which must stay under 25 ms; shorter batches would cost the host more wake-ups.
	Latency = 20 * time.Millisecond
	// defaultMaxBatch lets kernels count in 32 bits and step past the end without overflow.
	defaultMaxBatch = 1 << 31
	// maxGrowth keeps one freak timing from making a batch that blocks the device.
	maxGrowth = 16
	// smoothing is the weight of the newest timing.
	smoothing = 0.5
)

// Stagger delays a lane's first batch. Lanes that start together stay in step, and would all
// reach the phase of a hash that is hardest on memory at once.
func Stagger(lane, lanes int) { time.Sleep(Latency * time.Duration(lane) / time.Duration(lanes)) }

// Pacer learns the batch size that takes [Latency]. It is safe for concurrent use.
type Pacer struct {
	granule, maxBatch uint64

	mu    sync.Mutex
	ideal float64
}

// New returns a Pacer that starts at one granule. A maxBatch of 0 means 2^31.
func New(granule, maxBatch uint64) *Pacer {
	granule = max(granule, 1)
	maxBatch = min(cmp.Or(maxBatch, defaultMaxBatch), defaultMaxBatch)
	return &Pacer{granule: granule, maxBatch: maxBatch, ideal: float64(granule)}
}

// Size returns the number of nonces for the next batch.
func (p *Pacer) Size() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return min(max(uint64(p.ideal)/p.granule, 1)*p.granule, p.maxBatch)
}

// Observe learns from a batch whose count came from Size. A batch that was cut short says
// little about a full one.
func (p *Pacer) Observe(count uint64, elapsed time.Duration) {
	fit := float64(count) * min(Latency.Seconds()/elapsed.Seconds(), maxGrowth)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ideal += smoothing * (fit - p.ideal)
}
