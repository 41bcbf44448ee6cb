package ethash

import (
	"math/rand/v2"
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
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
