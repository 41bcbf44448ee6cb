package ethash

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

func TestWorkersAgreeWithTheReference(t *testing.T) {
	build := func(w worker) cache { return must(buildCache(t.Context(), tinyEpoch(3), w, func(uint64) {})) }
	c := build(referenceWorker{})
	for _, level := range cpu.Levels() {
		w := newWorker(level)
		if !bytes.Equal(build(w), c) {
			t.Errorf("%s builds another cache", level)
		}
		// These cross the cache's end, the byte offsets 2^31 and 2^32, and the last epoch's end.
		for _, boundary := range []uint32{c.items(), 1 << 25, 1 << 26, 2 * ethereum.epochAt(lastEpoch).datasetRows()} {
			const count = walkers + 3
			got, want := make([]byte, count*itemBytes), make([]byte, count*itemBytes)
			w.buildItems(c, boundary-count/2, got)
			if (referenceWorker{}).buildItems(c, boundary-count/2, want); !bytes.Equal(got, want) {
				t.Errorf("%s builds other items round %d", level, boundary)
			}
		}
	}
}

func TestLightSearchFindsWhatTheDatasetGives(t *testing.T) {
	light, fastest := &lightDataset{epoch: tinyEpoch(0), cache: tinyCache(0)}, newWorker(cpu.Levels()[0])
	dataset := make([]byte, light.epoch.datasetBytes())
	fastest.buildItems(light.cache, 0, dataset)
	work := sdk.Work{Data: knownAnswer.Data, Start: 1<<32 - 5, Count: walkers + 3, Target: sdk.TargetOneIn(1)}
	want := referenceWorker{}.search(dataset, work)
	for _, level := range cpu.Levels() {
		if got := newWorker(level).searchLight(light, work); !reflect.DeepEqual(got, want) {
			t.Errorf("%s finds other solutions", level)
		}
	}
}

// Only the rows that a hash reads are filled in, so the dataset takes address space but little memory.
func TestWorkersSearchPast4GiB(t *testing.T) {
	e, c := ethereum.epochAt(517), tinyCache(0)
	memory, err := cpu.Alloc(int(e.datasetBytes()))
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = memory.Free() })
	var highest uint64
	want := hashimoto(knownAnswer.Data, 0, e.datasetRows(), func(index uint32) []byte {
		offset, row := uint64(index)*rowBytes, c.datasetRow(index)
		copy(memory.Bytes[offset:], row)
		highest = max(highest, offset)
		return row
	})
	if highest < 1<<32 {
		t.Fatal("the hash stays below 4 GiB")
	}
	for _, level := range cpu.Levels() {
		got := newWorker(level).search(memory.Bytes, sdk.Work{Data: knownAnswer.Data, Count: 1, Target: sdk.Target(want.Digest)})
		if len(got) != 1 || !got[0].Equal(want) {
			t.Errorf("%s found %v, want %v", level, got, want)
		}
	}
}
