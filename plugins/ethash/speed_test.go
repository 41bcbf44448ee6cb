package ethash

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
	"github.com/adit-miner/adit/sdk/gpu"
)

func benchmarkLevels(b *testing.B, run func(b *testing.B, w worker)) {
	for _, level := range cpu.Levels() {
		b.Run(string(level), func(b *testing.B) { run(b, newWorker(level)) })
	}
}

// randomMemory stands in for a cache or a dataset, whose content does not affect speed.
func randomMemory(b *testing.B, size uint64) []byte {
	memory := must(cpu.Alloc(int(size)))
	b.Cleanup(func() { _ = memory.Free() })
	_, _ = rand.NewChaCha8([32]byte{}).Read(memory.Bytes)
	return memory.Bytes
}

func BenchmarkCacheOfEpoch420(b *testing.B) {
	benchmarkLevels(b, func(b *testing.B, w worker) {
		for b.Loop() {
			must(buildCache(b.Context(), ethereum.epochAt(420), w, func(uint64) {}))
		}
	})
}

func BenchmarkDatasetOfEpoch0(b *testing.B) {
	c, out := randomMemory(b, epoch{}.cacheBytes()), make([]byte, 1024*rowBytes)
	benchmarkLevels(b, func(b *testing.B, w worker) {
		for first := uint32(0); b.Loop(); first += 2048 {
			w.buildItems(c, first, out)
		}
		b.ReportMetric(1024*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
	})
}

func BenchmarkSearchOfEpoch0(b *testing.B) {
	dataset := randomMemory(b, epoch{}.datasetBytes())
	benchmarkLevels(b, func(b *testing.B, w worker) {
		batch := sdk.Work{Data: knownAnswer.Data, Count: 1024}
		for ; b.Loop(); batch.Start += batch.Count {
			w.search(dataset, batch)
		}
		b.ReportMetric(float64(batch.Start)/b.Elapsed().Seconds(), "hashes/s")
	})
}

// BenchmarkEpochChange mines the end of epoch 420 until the next dataset is ready. It reports what
// preparing cost, and the longest wait for a batch from the change on.
func BenchmarkEpochChange(b *testing.B) {
	for _, backend := range gpu.Backends(gpuKernel(ethashNetwork)) {
		b.Run(backend.Name(), func(b *testing.B) {
			env, ready := watchedEnv()
			env.CacheDir = b.TempDir()
			searcher, device := openFirstDevice(b, backend, env)
			if device.Kind == sdk.EmulatedGPU {
				b.Skip("needs a GPU")
			}
			const change = 421 * blocksPerSeed
			prepare(b, searcher, atHeight(change-1))
			alone, usualWait := mineUntil(searcher, time.After(lookAheadDelay-time.Second))
			beside, preparingWait := mineUntil(searcher, ready)

			began := time.Now()
			prepare(b, searcher, atHeight(change))
			pause := time.Since(began)
			_, changedWait := mineUntil(searcher, time.After(time.Second))
			if wrongHashes(b, searcher, env, atHeight(change)) > 0 {
				b.Error("hashes are wrong after the change")
			}
			b.ReportMetric(alone, "hashes/s")
			b.ReportMetric(beside, "hashes/s-preparing")
			for name, wait := range map[string]time.Duration{
				"wait": usualWait, "wait-preparing": preparingWait, "pause": pause, "wait-changed": changedWait,
			} {
				b.ReportMetric(1000*wait.Seconds(), "ms-"+name)
			}
		})
	}
}

// mineUntil keeps all lanes busy. It returns the rate, and the longest time in which no batch ended.
func mineUntil[T any](searcher sdk.Searcher, stop <-chan T) (rate float64, longestWait time.Duration) {
	batch := sdk.Work{Data: knownAnswer.Data, Count: 1 << 21}
	var mu sync.Mutex
	var stopped atomic.Bool
	var lanes sync.WaitGroup
	var hashes float64
	began := time.Now()
	last := began
	for lane := range searcher.Shape().Lanes {
		lanes.Go(func() {
			for !stopped.Load() {
				must(searcher.Search(lane, batch))
				mu.Lock()
				hashes += float64(batch.Count)
				longestWait, last = max(longestWait, time.Since(last)), time.Now()
				mu.Unlock()
			}
		})
	}
	<-stop
	stopped.Store(true)
	lanes.Wait()
	return hashes / time.Since(began).Seconds(), longestWait
}
