// Package pool is a Stratum server for trying and measuring miners. It checks every share as a
// real pool does, but its blocks belong to no chain. It speaks Stratum v1 for the header family,
// and EthereumStratum/1.0.0 for the ethash family.
package pool

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/net/netutil"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/sdk"
)

const (
	// DefaultBlockInterval lets a half-minute demonstration see a new block.
	DefaultBlockInterval = 20 * time.Second
	// MinBlockInterval is the shortest time between blocks.
	MinBlockInterval = 100 * time.Millisecond
	// maxConnections is how many miners are served at once. Further ones wait.
	maxConnections = 512
)

// Config sets up a Pool.
type Config struct {
	Algorithm sdk.Info
	// Hash is the algorithm's reference. It must be safe for concurrent use.
	Hash func(ctx context.Context, setup sdk.Setup, input []byte) (sdk.Output, error)
	// BlockInterval is the time between new blocks. 0 means DefaultBlockInterval.
	BlockInterval time.Duration
	// Difficulty is the Stratum difficulty of every job. 0 varies it, for a share a second.
	Difficulty float64
	// Seed names the ethash family's epoch. The first epoch's is all zeros.
	Seed [32]byte
	Log  hclog.Logger
}

// Stats counts what a Pool has seen. Each share is in just one count.
type Stats struct {
	Connections uint64 `json:"connections"`
	Blocks      uint64 `json:"blocks"`
	Accepted    uint64 `json:"accepted"`
	Rejected    uint64 `json:"rejected"`
	Stale       uint64 `json:"stale"`
	Duplicate   uint64 `json:"duplicate"`
	// Hashes is the work that the accepted shares stand for.
	Hashes float64 `json:"hashes"`
}

// Pool serves one algorithm.
type Pool struct {
	config  Config
	dialect dialect
	// chain sets this pool's blocks apart from those of any other run.
	chain string
	born  time.Time
	// maxShares is how many shares a session remembers. At that number it voids their jobs.
	maxShares int

	mu    sync.Mutex
	stats Stats
}

// New checks the configuration.
func New(config Config) (*Pool, error) {
	config.BlockInterval = cmp.Or(config.BlockInterval, DefaultBlockInterval)
	config.Algorithm.DifficultyMultiplier = cmp.Or(config.Algorithm.DifficultyMultiplier, 1)
	config.Algorithm.DigestOrder = cmp.Or(config.Algorithm.DigestOrder, config.Algorithm.Family.DigestOrder())
	p := &Pool{config: config, chain: rand.Text(), born: time.Now(), maxShares: 1 << 14}
	switch family := config.Algorithm.Family; family {
	case sdk.Header:
		p.dialect = headerDialect{config.Algorithm.CoinbaseHash}
	case sdk.Ethash:
		p.dialect = ethashDialect{config.Seed}
	default:
		return nil, sdk.Invalidf("the built-in pool does not serve the work family %q", family)
	}
	if config.BlockInterval < MinBlockInterval {
		return nil, sdk.Invalidf("the block interval, %v, is under the limit of %v", config.BlockInterval, MinBlockInterval)
	}
	if config.Difficulty != 0 {
		if _, err := source.DifficultyTarget(config.Difficulty, config.Algorithm.DifficultyMultiplier); err != nil {
			return nil, sdk.Invalidf("%w", err)
		}
	}
	return p, nil
}

// Serve takes over the listener and serves miners. When ctx ends it hangs up and returns nil.
func (p *Pool) Serve(ctx context.Context, listener net.Listener) error {
	var sessions sync.WaitGroup
	defer sessions.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	listener = netutil.LimitListener(listener, maxConnections)
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		socket, err := listener.Accept()
		if err != nil {
			if ctx.Err() != nil {
				return nil
			}
			return err
		}
		var number uint64
		p.count(func(stats *Stats) {
			stats.Connections++
			number = stats.Connections
		})
		sessions.Go(func() { p.serve(ctx, socket, number) })
	}
}

// Stats returns the counts so far.
func (p *Pool) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := p.stats
	stats.Blocks = p.tip().height
	return stats
}

func (p *Pool) count(update func(*Stats)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	update(&p.stats)
}

// block is the block being mined. It is a function of the time, so all sessions agree on it.
type block struct {
	height       uint64
	parent       [32]byte
	began, until time.Time
}

func (p *Pool) tip() block {
	interval := p.config.BlockInterval
	passed := time.Since(p.born) / interval
	began := p.born.Add(passed * interval)
	return block{
		height: uint64(passed) + 1,
		parent: sha256.Sum256(fmt.Append(nil, p.chain, int64(passed))),
		began:  began,
		until:  began.Add(interval),
	}
}
