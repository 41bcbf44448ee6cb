package state

import (
	"fmt"
	"maps"
	"sync"
	"time"
)

const (
	// A pool may put a nonce in every reason, or a page of text.
	maxReasons      = 32
	maxReasonLength = 200
	otherReasons    = "other"
)

// Tally counts the shares of a device or a pool. It is safe for concurrent use, and its zero
// value is ready.
type Tally struct {
	mu      sync.Mutex
	shares  Shares
	reasons map[string]uint64
	latency time.Duration
}

// Count adds shares.
func (t *Tally) Count(shares Shares) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.shares.Add(shares)
}

// Note records how long a pool took to answer and, unless it is empty, why it declined the share.
func (t *Tally) Note(latency time.Duration, reason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.latency = latency
	if reason == "" {
		return
	}
	if t.reasons == nil {
		t.reasons = map[string]uint64{}
	}
	reason = fmt.Sprintf("%.*s", maxReasonLength, reason)
	if t.reasons[reason] == 0 && len(t.reasons) >= maxReasons {
		reason = otherReasons
	}
	t.reasons[reason]++
}

// Shares returns the counts.
func (t *Tally) Shares() Shares {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.shares
}

// Answers returns the latest latency, and how often each reason was noted.
func (t *Tally) Answers() (time.Duration, map[string]uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.latency, maps.Clone(t.reasons)
}
