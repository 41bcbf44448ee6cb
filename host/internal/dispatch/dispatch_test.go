package dispatch

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

type template struct {
	name                 string
	spaces, start, count uint64
}

func (t template) Space(n uint64) (source.Space, bool) {
	if n >= t.spaces {
		return source.Space{}, false
	}
	return source.Space{Data: fmt.Append(nil, t.name, "/", n), Start: t.start, Count: t.count}, true
}

func (template) Submit(context.Context, uint64, sdk.Solution) source.Verdict { return source.Verdict{} }

var endless = template{"endless", math.MaxUint64, 0, 1 << 32}

func open(ledger *Ledger, t template) *Job { return ledger.Open(source.Job{Template: t}, nil, nil) }

// The same data comes with overlapping ranges, which reach the last 64-bit nonce.
func TestEveryNonceIsHandedOutOnce(t *testing.T) {
	const width = 256
	const first = math.MaxUint64 - width + 1
	for seed := range uint64(200) {
		random, ledger := rand.New(rand.NewPCG(seed, 0)), NewLedger()
		seen := map[uint64]bool{}
		take := func(start, count uint64, pieces int) {
			job := open(ledger, template{"same", 1, start, count})
			for range pieces {
				piece := job.cut(random.Float64() * 20)
				if piece == nil {
					return
				}
				for i := range piece.Count {
					nonce := piece.Start + i
					if seen[nonce] || nonce-start >= count {
						t.Fatalf("seed %d: nonce %d is repeated, or outside %d+%d", seed, nonce, start, count)
					}
					seen[nonce] = true
				}
			}
		}
		for range 10 {
			offset := random.Uint64N(width)
			take(first+offset, 1+random.Uint64N(width-offset), random.IntN(5))
		}
		if take(first, width, width); len(seen) != width {
			t.Fatalf("seed %d: %d of %d nonces were handed out", seed, len(seen), width)
		}
	}
}

func TestLedgerKeepsASearchThatIsResent(t *testing.T) {
	ledger := NewLedger()
	for i := range uint64(2 * rememberedSearches) {
		if piece := open(ledger, endless).cut(0); piece.Space != i {
			t.Fatalf("resend %d starts at space %d", i, piece.Space)
		}
		open(ledger, template{fmt.Sprint(i), 1, 0, 1})
	}
	if ledger.searches.Len() > rememberedSearches {
		t.Errorf("the ledger holds %d searches", ledger.searches.Len())
	}
}

// device simulates a plugin that reports at every tick.
type device struct {
	Queue
	rate   float64
	work   []client.Assignment
	hashes uint64
	// dry is when it first had to wait for work.
	dry time.Duration
}

const tick = 200 * time.Millisecond

func simulate(t *testing.T, job *Job, length time.Duration, devices ...*device) {
	for _, d := range devices {
		d.Follow(job)
		d.work = d.Fill()
	}
	for now := tick; now <= length; now += tick {
		for _, d := range devices {
			budget := uint64(d.rate * tick.Seconds())
			for budget > 0 && len(d.work) > 0 {
				head := &d.work[0]
				hashes := min(budget, head.Count)
				budget, head.Count, d.hashes = budget-hashes, head.Count-hashes, d.hashes+hashes
				at := time.Unix(0, 0).Add(now - time.Duration(float64(budget)/d.rate*float64(time.Second)))
				if _, err := d.Record(at, client.Report{WorkID: head.ID, Hashes: hashes, Done: head.Count == 0}); err != nil {
					t.Fatal(err)
				}
				if head.Count == 0 {
					d.work = d.work[1:]
				}
				d.work = append(d.work, d.Fill()...)
			}
			if budget > 0 && d.dry == 0 {
				d.dry = now
			}
		}
	}
}

func TestFastDeviceHoldsASecondOfWork(t *testing.T) {
	d := &device{rate: 2e10}
	simulate(t, open(NewLedger(), endless), 10*time.Second, d)
	if _, ahead := d.ahead(); d.dry != 0 || ahead < d.rate || ahead > 2*d.rate {
		t.Errorf("it ran dry after %v, and holds %.2f s of work", d.dry, ahead/d.rate)
	}
}

// A pool's four-byte prefix leaves 2^32 nonces, which last 500 MH/s for 8.6 s.
func TestFastAndSlowDevicesRunOutTogether(t *testing.T) {
	devices := []*device{{rate: 1e6}, {rate: 400e6}, {rate: 99e6}}
	simulate(t, open(NewLedger(), template{"limited", 1, 0x7545 << 32, 1 << 32}), 30*time.Second, devices...)
	var hashes uint64
	for _, d := range devices {
		hashes += d.hashes
		if d.dry < 8*time.Second || d.dry > 10*time.Second {
			t.Errorf("the device of %v H/s ran dry after %v", d.rate, d.dry)
		}
	}
	if hashes != 1<<32 {
		t.Errorf("%d nonces were hashed", hashes)
	}
}

func TestQueueStaysWithinThePluginsLimit(t *testing.T) {
	var queue Queue
	ledger, queued := NewLedger(), 0
	for i := range pluginpb.MaxQueuedWork {
		queue.Follow(open(ledger, template{fmt.Sprint(i), 1, 0, 1 << 32}))
		queued += len(queue.Fill())
	}
	if queued != pluginpb.MaxQueuedWork {
		t.Errorf("%d pieces were queued on a plugin that answers none", queued)
	}
}

func TestImpossibleReportsAreRefused(t *testing.T) {
	for name, report := range map[string]client.Report{
		"unknown work":    {WorkID: 99, Hashes: 1},
		"too many hashes": {WorkID: 1, Hashes: 1<<32 + 1},
		"given up":        {WorkID: 1, Hashes: 1, Done: true},
	} {
		var queue Queue
		queue.Follow(open(NewLedger(), endless))
		queue.Fill()
		if _, err := queue.Record(time.Now(), report); err == nil {
			t.Errorf("%s passes", name)
		}
	}
}

// A slow batch outlasts several blocks, and its delay counts from the first of them.
func TestAPiecesSuccessorIsTheJobThatFirstPreemptedIt(t *testing.T) {
	var q Queue
	ledger := NewLedger()
	q.Follow(open(ledger, endless))
	work := q.Fill()
	second := open(ledger, template{"second", 1, 0, 100})
	q.Follow(second)
	q.Follow(open(ledger, template{"third", 1, 0, 100}))
	if piece, err := q.Record(time.Now(), client.Report{WorkID: work[0].ID, Done: true}); err != nil || piece.Successor != second {
		t.Errorf("got %+v and %v", piece, err)
	}
}
