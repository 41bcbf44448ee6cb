package verify

import (
	"context"
	"slices"
)

// The last check may take this fraction of the reference's patience, as it delays an exit.
const lastCheckFraction = 5

// checkBest settles what there was no time for. If any of that is a block, the best is, so that one
// gets a process of its own: the usual one may be what has held it up.
func (c *Checker) checkBest(ctx context.Context) {
	best := c.keepBest()
	if len(best) == 0 {
		return
	}
	spare := c.config.Reference.spare()
	defer spare.Hold()()
	call, cancel := context.WithTimeout(context.WithoutCancel(ctx), spare.Patience/lastCheckFraction)
	defer cancel()
	outputs, err := c.hash(call, spare, best)
	if err != nil {
		c.drop(best[0].piece.Job, 1)
		c.config.Log.Warn("a solution could not be checked in time, and is not sent", "error", err)
		return
	}
	c.judge(ctx, best, outputs)
}

// keepBest takes the waiting solutions, and drops all but the lowest digest that is not stale.
func (c *Checker) keepBest() (best []find) {
	c.mu.Lock()
	left := c.waiting
	c.waiting = nil
	c.mu.Unlock()
	order := c.config.Algorithm.DigestOrder
	slices.SortFunc(left, func(a, b find) int { return order.Value(a.Digest).Int().Cmp(order.Value(b.Digest).Int()) })
	for _, f := range left {
		if best == nil && !f.piece.Job.IsVoid() {
			best = []find{f}
		} else {
			c.drop(f.piece.Job, 1)
		}
	}
	return best
}
