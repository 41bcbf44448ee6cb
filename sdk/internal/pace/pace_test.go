package pace

import (
	"testing"
	"time"
)

func TestSizeSettlesOnWholeGranules(t *testing.T) {
	for name, c := range map[string]struct {
		granule, maxBatch uint64
		hashesPerSecond   float64
		want              uint64
	}{
		"fast device":                {1000, 0, 1.0001e9, 20_002_000},
		"granule longer than wanted": {1000, 0, 10, 1000},
		"device's own limit":         {1000, 4500, 1e9, 4500},
		"kernel's 32-bit count":      {1, 0, 1e12, 1 << 31},
	} {
		pacer := New(c.granule, c.maxBatch)
		for range 60 {
			size := pacer.Size()
			pacer.Observe(size, time.Duration(float64(size)/c.hashesPerSecond*float64(time.Second)))
		}
		if got := pacer.Size(); got > c.want || got+c.granule < c.want {
			t.Errorf("%s: size %d, want %d", name, got, c.want)
		}
	}
}

func TestOneFreakTimingGrowsABatchOnlySoMuch(t *testing.T) {
	pacer := New(1000, 0)
	if pacer.Observe(1000, 0); pacer.Size() > 1000*maxGrowth {
		t.Errorf("size %d", pacer.Size())
	}
}
