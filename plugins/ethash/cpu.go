package ethash

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

func cpuBackend(network networkChoice) sdk.Backend {
	return cpu.Custom(func(_ context.Context, env sdk.Env, request cpu.Request) (sdk.Searcher, error) {
		return newCPUSearcher(env, network(env.Params), request), nil
	})
}

// cpuSearcher has all its threads read one dataset.
type cpuSearcher struct {
	datasets[*cpuStorage]
	// workers belong to the lanes, or to an urgent build. aheadWorker runs beside them.
	workers     []worker
	aheadWorker worker
	allocated   atomic.Uint64

	nonces uint64
	// light stands in for the dataset while that would take longer to build than the whole job.
	light *lightDataset
}

// lightDataset is an epoch whose rows are computed as hashes ask for them.
type lightDataset struct {
	epoch epoch
	cache cache
}

// lightHashCost is how many rows of a dataset are built in the time of a hash that has none. That
// is more than the hash reads, since its cache is not on huge pages.
const lightHashCost = 2 * hashAccesses

func newCPUSearcher(env sdk.Env, network network, request cpu.Request) *cpuSearcher {
	s := &cpuSearcher{aheadWorker: newWorker(request.Level), nonces: request.Nonces}
	s.env, s.network, s.site = env, network, s
	for range request.Threads {
		s.workers = append(s.workers, newWorker(request.Level))
	}
	return s
}

func (s *cpuSearcher) Prepare(ctx context.Context, setup sdk.Setup) error {
	e, err := s.network.epochOf(setup)
	if err != nil || s.light != nil && s.light.epoch == e {
		return err
	}
	s.light = nil
	if s.nonces > uint64(e.datasetRows())/lightHashCost {
		return s.datasets.Prepare(ctx, setup)
	}
	c, err := obtainCache(ctx, s.env, e)
	if err == nil {
		s.light = &lightDataset{epoch: e, cache: c}
	}
	return err
}

func (s *cpuSearcher) Shape() sdk.Shape {
	return sdk.Shape{Lanes: len(s.workers), Granule: walkers}
}

func (s *cpuSearcher) Search(lane int, batch sdk.Work) ([]sdk.Solution, error) {
	if s.light != nil {
		return s.workers[lane].searchLight(s.light, batch), nil
	}
	return s.workers[lane].search(s.current.storage.dataset, batch), nil
}

func (s *cpuSearcher) freeBytes() (uint64, error) { return cpu.AvailableMemory(s.allocated.Load()) }

func (s *cpuSearcher) allocate(e epoch) (*cpuStorage, error) {
	size := e.datasetBytes()
	memory, err := cpu.Alloc(int(size + e.cacheBytes()))
	if err != nil {
		return nil, err
	}
	s.allocated.Add(uint64(len(memory.Bytes)))
	return &cpuStorage{searcher: s, memory: memory, dataset: memory.Bytes[:size], cache: memory.Bytes[size:]}, nil
}

// cpuStorage has its own copy of the cache, for the sake of huge pages.
type cpuStorage struct {
	searcher *cpuSearcher
	memory   *cpu.Memory
	dataset  []byte
	cache    cache
}

func (s *cpuStorage) loadCache(c cache) error {
	copy(s.cache, c)
	return nil
}

func (s *cpuStorage) build(first, count uint32, urgent bool) error {
	workers := s.searcher.workers
	if !urgent {
		workers = []worker{s.searcher.aheadWorker}
	}
	// Threads take small pieces as they come free, since they need not be equally fast.
	const piece = 4 * walkers
	var taken atomic.Uint32
	var threads sync.WaitGroup
	for _, w := range workers {
		threads.Go(func() {
			for offset := taken.Add(piece) - piece; offset < count; offset = taken.Add(piece) - piece {
				out := s.dataset[uint64(first+offset)*itemBytes:][:min(piece, count-offset)*itemBytes]
				w.buildItems(s.cache, first+offset, out)
			}
		})
	}
	threads.Wait()
	return nil
}

func (s *cpuStorage) free() error {
	defer s.searcher.allocated.Add(-uint64(len(s.memory.Bytes)))
	return s.memory.Free()
}
