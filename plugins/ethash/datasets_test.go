package ethash

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/adit-miner/adit/sdk"
)

// fakeSite is a device that builds an item in itemTime, and keeps account.
type fakeSite struct {
	t        *testing.T
	capacity uint64

	mu          sync.Mutex
	live        []*fakeStorage
	allocations int
}

const (
	itemTime = 10 * time.Microsecond
	freeTime = time.Second
)

type fakeStorage struct {
	site     *fakeSite
	epoch    epoch
	hasCache bool
	built    uint32
}

func bytesOf(e epoch) uint64 { return e.datasetBytes() + e.cacheBytes() }

func (s *fakeSite) freeBytes() (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	free := s.capacity
	for _, storage := range s.live {
		free -= bytesOf(storage.epoch)
	}
	return free, nil
}

func (s *fakeSite) allocate(e epoch) (*fakeStorage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.allocations++
	s.live = append(s.live, &fakeStorage{site: s, epoch: e})
	return s.live[len(s.live)-1], nil
}

func (s *fakeStorage) loadCache(c cache) error {
	s.hasCache = slices.Equal(c, tinyCache(uint8(s.epoch.number)))
	return nil
}

func (s *fakeStorage) build(first, count uint32, urgent bool) error {
	took := time.Duration(count) * itemTime
	if first != s.built || !s.hasCache || !urgent && took > aheadSliceTime {
		s.site.t.Errorf("%s: asked for %d items from %d, with %d built (cache %t, urgent %t)", s.epoch, count, first, s.built, s.hasCache, urgent)
	}
	time.Sleep(took)
	s.built += count
	return nil
}

func (s *fakeStorage) free() error {
	time.Sleep(freeTime)
	s.site.mu.Lock()
	defer s.site.mu.Unlock()
	s.site.live = slices.DeleteFunc(s.site.live, func(other *fakeStorage) bool { return other == s })
	return nil
}

type fakeDevice struct {
	datasets[*fakeStorage]
	*fakeSite
}

// onFakeDevice runs a test in fake time, and then checks that nothing leaks.
func onFakeDevice(t *testing.T, capacity uint64, test func(t *testing.T, d *fakeDevice)) {
	synctest.Test(t, func(t *testing.T) {
		d := &fakeDevice{fakeSite: &fakeSite{t: t, capacity: capacity}}
		d.env, d.network, d.site = testEnv(), ethereum, d.fakeSite
		test(t, d)
		if err := d.Close(); err != nil || len(d.live) > 0 {
			t.Errorf("closing left %d datasets (%v)", len(d.live), err)
		}
	})
}

// prepare returns how long the device stood still.
func (d *fakeDevice) prepare(setup sdk.Setup) time.Duration {
	d.t.Helper()
	began := time.Now()
	if err := d.Prepare(d.t.Context(), setup); err != nil {
		d.t.Fatal(err)
	}
	if e, s := must(d.network.epochOf(setup)), d.current.storage; s.epoch != e || s.built != 2*e.datasetRows() {
		d.t.Fatalf("prepared for %s with %d items of %s", e, s.built, s.epoch)
	}
	return time.Since(began)
}

const plenty = 1 << 30

func buildTime(n uint8) time.Duration {
	return 2 * time.Duration(tinyEpoch(n).datasetRows()) * itemTime
}

func TestPreparedEpochsFollowWithoutAPause(t *testing.T) {
	onFakeDevice(t, plenty, func(t *testing.T, d *fakeDevice) {
		d.prepare(TinySetup(0))
		for n := range uint8(3) {
			for range 60 {
				time.Sleep(time.Second)
				if pause := d.prepare(TinySetup(n)); pause > 0 {
					t.Fatalf("a new block in epoch %d took %v", n, pause)
				}
			}
			if pause := d.prepare(TinySetup(n + 1)); pause > 0 {
				t.Errorf("the change to epoch %d took %v", n+1, pause)
			}
		}
	})
}

func TestEarlyEpochChangeFinishesTheBuild(t *testing.T) {
	onFakeDevice(t, plenty, func(t *testing.T, d *fakeDevice) {
		d.prepare(TinySetup(0))
		// At a hundredth of the speed, this is half way.
		time.Sleep(lookAheadDelay + 50*buildTime(1))
		if pause := d.prepare(TinySetup(1)); pause < buildTime(1)*4/10 || pause > buildTime(1)*6/10 {
			t.Errorf("the change took %v, and a whole build takes %v", pause, buildTime(1))
		}
	})
}

func TestNothingIsPreparedForAShortRunOrADistantEpoch(t *testing.T) {
	early := TinySetup(0)
	early.HasHeight = true
	for duration, setup := range map[time.Duration]sdk.Setup{lookAheadDelay / 2: TinySetup(0), time.Hour: early} {
		onFakeDevice(t, plenty, func(t *testing.T, d *fakeDevice) {
			d.prepare(setup)
			if time.Sleep(duration); d.allocations != 1 {
				t.Errorf("%d datasets after %v", d.allocations, duration)
			}
		})
	}
}

func TestEpochChangeWithRoomForOneDataset(t *testing.T) {
	onFakeDevice(t, bytesOf(tinyEpoch(1)), func(t *testing.T, d *fakeDevice) {
		d.prepare(TinySetup(0))
		time.Sleep(time.Minute)
		d.prepare(TinySetup(1))

		err := d.Prepare(t.Context(), TinySetup(2))
		want := fmt.Sprintf("%d bytes are needed and %d are free", bytesOf(tinyEpoch(2)), d.capacity)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("too large an epoch gave %v, want %q", err, want)
		}
		d.prepare(TinySetup(1))
	})
}

func TestOldEpochComesBackDuringABuild(t *testing.T) {
	onFakeDevice(t, bytesOf(tinyEpoch(201)), func(t *testing.T, d *fakeDevice) {
		d.prepare(TinySetup(200))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var last [2]uint64
		d.env.Progress = func(_ string, done, total uint64) {
			if last = [2]uint64{done, total}; done > 0 {
				cancel()
			}
		}
		err := d.Prepare(ctx, TinySetup(201))
		if !errors.Is(err, context.Canceled) || d.current.built > d.current.items/2 || last[0] != last[1] {
			t.Errorf("cancelling gave %v with %d of %d items built and the progress at %v", err, d.current.built, d.current.items, last)
		}
		if d.prepare(TinySetup(200)); len(d.live) != 1 {
			t.Errorf("%d datasets are allocated", len(d.live))
		}
	})
}

func TestRefusedSetupLeavesTheDeviceAsItWas(t *testing.T) {
	onFakeDevice(t, plenty, func(t *testing.T, d *fakeDevice) {
		d.prepare(TinySetup(0))
		for _, c := range refusedSetups {
			d.network = c.network
			if err := d.Prepare(t.Context(), c.setup); !errors.Is(err, sdk.ErrInvalid) {
				t.Errorf("%+v gave %v", c.setup, err)
			}
		}
		if pause := d.prepare(TinySetup(0)); pause > 0 || d.allocations != 1 {
			t.Errorf("going on took %v, after %d allocations", pause, d.allocations)
		}
	})
}
