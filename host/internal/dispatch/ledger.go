// Package dispatch cuts jobs into pieces of work, so that no nonce is handed out twice and no
// device runs out.
package dispatch

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/adit-miner/adit/host/internal/source"
)

// rememberedSearches is hours of jobs at a busy pool's pace, and far more than it would resend.
const rememberedSearches = 4096

// Ledger remembers the nonces that a rig has handed out. It knows a search by its data, so the
// memory outlasts job ids, connections and plugin processes. It is safe for concurrent use.
type Ledger struct {
	mu       sync.Mutex
	searches *simplelru.LRU[string, *search]
}

// NewLedger returns an empty Ledger.
func NewLedger() *Ledger {
	searches, _ := simplelru.NewLRU[string, *search](rememberedSearches, nil) // fails only for a size of 0
	return &Ledger{searches: searches}
}

func (l *Ledger) find(firstData []byte) *search {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, known := l.searches.Get(string(firstData))
	if !known {
		s = &search{}
		l.searches.Add(string(firstData), s)
	}
	return s
}

// search is how far the jobs that share a first space have been handed out.
type search struct {
	mu sync.Mutex
	// All spaces before this one are spent.
	space uint64
	// spent lists that space's ranges in order. There is more than one only if the same data came
	// again with other nonces, as after a reconnection that changed the nonce prefix.
	spent []nonces
}

// nonces is a range that includes its last, so that it can end at 2^64-1.
type nonces struct{ first, last uint64 }

// unspent returns the first run of the space's nonces that is still free. Its count may be 0.
func (s *search) unspent(space source.Space) (start, count uint64) {
	if space.Count == 0 {
		return 0, 0
	}
	start, last := space.Start, space.Start+space.Count-1
	for _, spent := range s.spent {
		switch {
		case spent.last < start:
		case spent.first > start:
			return start, min(last, spent.first-1) - start + 1
		case spent.last >= last:
			return 0, 0
		default:
			start = spent.last + 1
		}
	}
	return start, last - start + 1
}

func (s *search) spend(start, count uint64) {
	i, _ := slices.BinarySearchFunc(s.spent, start, func(n nonces, start uint64) int { return cmp.Compare(n.first, start) })
	if i > 0 && s.spent[i-1].last+1 == start {
		s.spent[i-1].last += count
		return
	}
	s.spent = slices.Insert(s.spent, i, nonces{start, start + count - 1})
}
