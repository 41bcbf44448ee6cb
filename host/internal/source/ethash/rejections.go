package ethash

import (
	"sync/atomic"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/source"
)

const (
	// suspiciousRejections in a row are more than bad luck.
	suspiciousRejections = 3

	wrongNetworkHint = "every share is being rejected: check -a, since jobs look the same for ethash, etchash and etchash:mordor"
)

// rejections counts those since the last accepted share. A miner on another network's dataset
// passes all of its own checks, so they are the only sign of it.
type rejections struct{ inARow atomic.Uint64 }

// note returns the verdict as it is.
func (r *rejections) note(log hclog.Logger, verdict source.Verdict) source.Verdict {
	if verdict.Outcome == source.Accepted {
		r.inARow.Store(0)
	} else if verdict.Outcome == source.Rejected && r.inARow.Add(1) == suspiciousRejections {
		log.Warn(wrongNetworkHint)
	}
	return verdict
}
