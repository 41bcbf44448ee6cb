package link

import (
	"cmp"
	"encoding/json"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/sdk"
)

// Difficulty is a pool's number and the target that it stands for.
type Difficulty struct {
	Value  float64
	Target sdk.Target
}

// Gauge follows the difficulty of one connection. It is safe for concurrent use.
type Gauge struct {
	link   *Link
	latest atomic.Pointer[Difficulty]
}

// NewGauge returns a gauge at difficulty 1, which holds until the pool names another.
func (l *Link) NewGauge() *Gauge {
	g := &Gauge{link: l}
	g.Store(l.initial)
	return g
}

func (l *Link) difficulty(value float64) (Difficulty, error) {
	target, err := source.DifficultyTarget(value, cmp.Or(l.options.DifficultyFactor, 1)*cmp.Or(l.algorithm.DifficultyMultiplier, 1))
	return Difficulty{value, target}, err
}

// Latest returns the difficulty that the pool named last.
func (g *Gauge) Latest() Difficulty { return *g.latest.Load() }

// Store takes a difficulty that came with a job.
func (g *Gauge) Store(difficulty Difficulty) { g.latest.Store(&difficulty) }

// Set takes the parameters of mining.set_difficulty, and ignores bad ones with a warning.
func (g *Gauge) Set(params json.RawMessage) {
	var value jsonrpc.Number
	var difficulty Difficulty
	err := jsonrpc.Unpack(params, 1, &value)
	if err == nil {
		difficulty, err = g.link.difficulty(float64(value))
	}
	if err != nil {
		g.link.log.Log(hclog.Warn, "ignoring mining.set_difficulty", "reason", err)
		return
	}
	g.Store(difficulty)
}

// HoldBack returns the verdict on a share that [source.Options.StrictDifficulty] keeps from the pool.
func (g *Gauge) HoldBack(digest sdk.Digest) (verdict source.Verdict, held bool) {
	held = g.link.options.StrictDifficulty && !g.Latest().Target.MetBy(digest, g.link.algorithm.DigestOrder)
	return source.Verdict{Outcome: source.Stale, Reason: "held back: the pool has raised the difficulty"}, held
}
