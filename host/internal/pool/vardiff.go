package pool

import "time"

// A cost is the mean number of hashes in a share. At one share a second it equals the hash rate.
const (
	// highestProbe gives 30 GH/s two shares a second.
	highestProbe = 1 << 34
	lowestCost   = 8
	probeFactor  = 4
	// firstPatience is how long a probe waits at each cost. It doubles whenever a probe
	// overshoots, which it does for a miner that is slow to change jobs.
	firstPatience = 125 * time.Millisecond
	mostPatience  = time.Second

	shortestWindow = 3 * time.Second
	longestWindow  = 48 * time.Second
	// So many shares at the very start of a window are too many to measure a rate by: they
	// come as fast as the miner can send them, not as fast as it finds them.
	burstShares = 24
	burstTime   = 500 * time.Millisecond
)

// vardiff steers one miner to a share a second. It first probes, lowering the cost from the top
// until a share comes, because a cost that is too high does no harm and one that is too low
// floods. Then it measures the rate over windows that lengthen while the cost proves right.
type vardiff struct {
	cost     float64
	probing  bool
	patience time.Duration

	// since is the start of the window or, while probing, of the present silence.
	since  time.Time
	window time.Duration
	shares int
	hashes float64
}

func newVardiff(now time.Time) *vardiff {
	return &vardiff{cost: highestProbe, probing: true, patience: firstPatience, since: now}
}

// share takes note of a good share on a job of the given cost.
func (v *vardiff) share(now time.Time, cost float64) {
	if v.probing {
		// A share easier than the probe is left over from a burst. It says nothing of the rate,
		// but newer shares may be queued behind it.
		if v.since = now; cost >= v.cost {
			v.probing = false
			v.measure(now, cost/v.patience.Seconds()/2, shortestWindow)
		}
		return
	}
	v.shares++
	v.hashes += cost
	elapsed := now.Sub(v.since)
	switch {
	case v.shares >= burstShares && elapsed < burstTime:
		v.cost, v.probing, v.since = highestProbe, true, now
		v.patience = min(2*v.patience, mostPatience)
	case elapsed >= burstTime && v.hashes/v.cost > 3*v.window.Seconds():
		v.retarget(now)
	}
}

// tick lets time pass. It is to be called every firstPatience.
func (v *vardiff) tick(now time.Time) {
	elapsed := now.Sub(v.since)
	switch {
	// The margin keeps a tick that is slightly early from costing a whole further one.
	case v.probing && elapsed >= v.patience-firstPatience/4:
		v.cost, v.since = max(v.cost/probeFactor, lowestCost), now
	case !v.probing && elapsed >= v.window:
		v.retarget(now)
	}
}

// hold is tick for a miner that is known not to be hashing.
func (v *vardiff) hold(now time.Time) { v.measure(now, v.cost, v.window) }

func (v *vardiff) retarget(now time.Time) {
	// Counting in one more second with one share keeps an empty window from giving 0.
	rate := (v.hashes + v.cost) / (now.Sub(v.since).Seconds() + 1)
	window := shortestWindow
	if rate > v.cost/3 && rate < v.cost*3 {
		window = min(2*v.window, longestWindow)
	}
	v.measure(now, rate, window)
}

// measure opens a window at a new cost.
func (v *vardiff) measure(now time.Time, cost float64, window time.Duration) {
	v.cost, v.since, v.window = max(cost, lowestCost), now, window
	v.shares, v.hashes = 0, 0
}
