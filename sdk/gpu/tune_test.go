package gpu_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/gpu/driver"
	"github.com/adit-miner/adit/sdk/gpu/gputest"
)

// slowCard takes so long over a hash, and has a thread for every one that a launch gives it.
func slowCard(hashTime time.Duration) gputest.Card {
	card := gputest.H100
	card.Run = func(grid driver.Grid, nonces int) {
		threads := grid.Groups * grid.GroupSize
		time.Sleep(time.Duration((nonces+threads-1)/threads) * hashTime)
	}
	return card
}

// openWith opens a kernel with a plan for each number of groups. A group needs 1 GiB.
func openWith(t *testing.T, card gputest.Card, env sdk.Env, groups ...int) sdk.Searcher {
	t.Helper()
	searcher, err := card.OpenKernel(t, env, func(*gpu.Device) (plans []gpu.Plan, _ error) {
		for _, count := range groups {
			plans = append(plans, gpu.Plan{Entry: "search", GroupSize: 1, Groups: count, ScratchBytes: uint64(count) << 30})
		}
		return plans, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return searcher
}

func tunedGroups(t *testing.T, searcher sdk.Searcher) uint64 {
	t.Helper()
	if err := searcher.(sdk.Tuner).Tune(t.Context(), sdk.Work{}); err != nil {
		t.Fatal(err)
	}
	return searcher.Shape().Granule
}

// The host takes a plugin for frozen if it is silent for much longer than a launch.
func TestTuningReportsProgressAfterEveryLaunch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const hashTime = 8 * time.Second
		var mu sync.Mutex
		last := time.Now()
		env := sdk.Env{Progress: func(string, uint64, uint64) {
			mu.Lock()
			defer mu.Unlock()
			if silence := time.Since(last); silence > hashTime {
				t.Errorf("tuning was silent for %v", silence)
			}
			last = time.Now()
		}}
		if got := tunedGroups(t, openWith(t, slowCard(hashTime), env, 16, 2, 1)); got != 16 {
			t.Errorf("tuning chose %d groups", got)
		}
	})
}

func TestTuningStopsWithinALaunch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const hashTime = 8 * time.Second
		searcher := openWith(t, slowCard(hashTime), sdk.Env{}, 16, 2)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		if err := searcher.(sdk.Tuner).Tune(ctx, sdk.Work{}); !errors.Is(err, context.DeadlineExceeded) || time.Since(began) > hashTime {
			t.Errorf("tuning ended after %v with %v", time.Since(began), err)
		}
	})
}

func TestPlansThatNoLongerFitGiveWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		card, env := slowCard(time.Millisecond), sdk.Env{CacheDir: t.TempDir()}
		if got := tunedGroups(t, openWith(t, card, env, 16, 1, 32, 4)); got != 32 {
			t.Fatalf("tuning chose %d groups", got)
		}
		card.Withheld = card.Free - 10<<30
		if got := tunedGroups(t, openWith(t, card, env, 16, 1, 32, 4)); got != 4 {
			t.Errorf("with room for 4 groups in each lane, tuning chose %d", got)
		}
	})
}

func TestScratchIgnoresSmallChangesInFreeMemory(t *testing.T) {
	idle, busy := gpu.Room{Free: 7000 << 20, LargestBuffer: 8 << 30}, gpu.Room{Free: 6980 << 20, LargestBuffer: 8 << 30}
	if got := idle.Scratch(2); got != busy.Scratch(2) || got < 3300<<20 {
		t.Errorf("a lane gets %d bytes, and then %d", got, busy.Scratch(2))
	}
}
