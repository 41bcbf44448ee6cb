package failover_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/adit-miner/adit/host/internal/failover"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

// All these tests run in simulated time.

func TestAFallbackIsLeftAloneWhileThePreferredPoolWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := fake("a", works), fake("b", works)
		r := run(t, failover.Config{Hashrate: func() float64 { return 42 }}, a, b)
		r.want(10*time.Minute, "a/1!")
		a.locked(func() {
			if a.reported != 42 {
				t.Errorf("the pool was told of %v H/s", a.reported)
			}
		})
		a.jobs <- source.Job{ID: "2"}
		r.want(10*time.Minute, "a/2")
		a.want(t, 1, 1)
		b.want(t, 0, 0)
	})
}

func TestFailoverTakesUnderTwoSeconds(t *testing.T) {
	for name, between := range map[string]behaviour{"past a dead pool": fails(errClosed), "past a hung pool": hangs} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a := fake("a", works)
				r := run(t, failover.Config{}, a, fake("b", between), fake("c", works))
				r.want(time.Minute, "a/1!")
				a.crash(hangs)
				r.want(1900*time.Millisecond, "idle c/1!")

				status := r.Status()
				if got := status[0]; got.Alive || got.Active || !got.Connecting || got.Disconnects != 1 || !errors.Is(got.LastError, errClosed) {
					t.Errorf("the lost pool is %+v", got)
				}
				if got := status[2]; !got.Alive || !got.Active || got.Connecting || got.LastError != nil {
					t.Errorf("the fallback is %+v", got)
				}
			})
		})
	}
}

func TestReturnToThePreferredPoolIsWithinAMinuteAndWithoutAGap(t *testing.T) {
	for _, outage := range []behaviour{fails(errClosed), hangs} {
		for length := 3 * time.Second; length < 10*time.Minute; length += 13 * time.Second {
			synctest.Test(t, func(t *testing.T) {
				a, b := fake("a", outage), fake("b", works)
				r := run(t, failover.Config{}, a, b)
				r.want(length, "b/1!")
				a.set(works)
				var events []string
				for start := time.Now(); len(events) == 0 && time.Since(start) < time.Minute; {
					events = r.after(time.Second)
				}
				if !slices.Equal(events, []string{"a/1"}) {
					t.Errorf("after an outage of %v: %v", length, events)
				}
				b.want(t, 1, 1) // For its last shares.
				r.want(11*time.Second, "")
				b.want(t, 1, 0)
			})
		}
	}
}

func TestAFlappingPoolDoesNotDisplaceASoundOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := run(t, failover.Config{}, fake("a", flaps), fake("b", works))
		r.want(10*time.Minute, "a/1! idle b/1!")
	})
}

func TestAPoolThatSendsNoMoreJobsIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := fake("a", works)
		r := run(t, failover.Config{}, a, fake("b", works))
		r.want(14*time.Minute, "a/1!")
		a.set(hangs)
		r.want(70*time.Second, "idle b/1!")
		sourcetest.WantError(t, r.Status()[0].LastError, "no job for")
	})
}

func TestPausesGrowWithJitterAndStartOverAfterAStableConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := fake("a", fails(errClosed))
		r := run(t, failover.Config{}, a)
		r.want(10*time.Minute, "")
		pauses := a.pauses()
		late := pauses[6:]
		if pauses[0] > time.Second || slices.Min(late) < 15*time.Second || slices.Max(late) > 45*time.Second || slices.Min(late) == slices.Max(late) {
			t.Errorf("the pauses are %v", pauses)
		}
		a.set(works)
		r.want(2*time.Minute, "a/1!")
		a.crash(works)
		r.want(time.Second, "idle a/1!")
	})
}

func TestAFixedPauseAndALimitOnFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := fake("a", fails(errClosed)), fake("b", works)
		r := run(t, failover.Config{MaxFailures: 3, RetryPause: 10 * time.Second}, a, b)
		r.want(5*time.Minute, "b/1!")
		if pauses := a.pauses(); len(pauses) < 25 || slices.Min(pauses) < 9*time.Second || slices.Max(pauses) > 11*time.Second {
			t.Errorf("the pauses are %v", pauses)
		}
		b.crash(fails(errors.New("refused")))
		err := <-r.ended
		sourcetest.WantError(t, err, "a:0: closed")
		sourcetest.WantError(t, err, "b:0: refused")
		b.want(t, 3, 0)
	})
}

func TestAMisconfiguredPoolIsTriedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := fake("a", fails(fmt.Errorf("%w: bad address", source.ErrMisconfigured)))
		r := run(t, failover.Config{}, a, fake("b", works))
		r.want(time.Minute, "b/1!")
		a.want(t, 1, 0)
		r.Replace(list(a))
		sourcetest.WantError(t, <-r.ended, "bad address")
	})
}

func TestARedirectIsFollowedWithoutFailover(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := fake("a", works), fake("b", works)
		r := run(t, failover.Config{}, a, b)
		r.want(0, "a/1!")
		for range 10 {
			a.drops <- &source.RedirectError{}
			r.want(time.Minute, "idle a/1!")
		}
		b.want(t, 0, 0)

		a.drops <- &source.RedirectError{Wait: time.Minute}
		r.want(59*time.Second, "idle b/1!")
		r.want(time.Second, "a/1")
	})
}

func TestARedirectLoopBacksOffAndFailsOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := fake("a", fails(&source.RedirectError{}))
		r := run(t, failover.Config{}, a, fake("b", works))
		r.want(time.Second, "b/1!")
		r.want(time.Minute, "")
		if pauses := a.pauses(); len(pauses) > 12 {
			t.Errorf("the pauses are %v", pauses)
		}
		sourcetest.WantError(t, r.Status()[0].LastError, "too many redirects")
	})
}

func TestSwitch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := fake("a", works), fake("b", works)
		r := run(t, failover.Config{}, a, b)
		r.want(0, "a/1!")
		sourcetest.WantError(t, r.Switch(2), "no pool 2")
		sourcetest.WantError(t, r.Switch(-1), "no pool -1")
		if err := r.Switch(1); err != nil {
			t.Fatal(err)
		}
		r.want(time.Second, "b/1")

		// The pool that was left is still connected, with a job that the sink has not seen.
		a.jobs <- source.Job{ID: "2"}
		r.want(time.Second, "")
		b.crash(works)
		r.want(0, "a/2!")
		r.Replace(list(a, b))
		r.want(time.Minute, "b/1")
		a.want(t, 1, 0)
	})
}

func TestReplace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b, c := fake("a", works), fake("b", works), fake("c", works)
		r := run(t, failover.Config{}, a, b)
		r.want(0, "a/1!")

		// A reload makes new sources, also for the pools that it does not change.
		remade := fake("a", works)
		r.Replace(list(remade, c))
		r.want(time.Minute, "")
		a.want(t, 1, 1)
		remade.want(t, 0, 0)

		newPassword := list(remade)
		newPassword[0].Options.Password = "new"
		r.Replace(newPassword)
		r.want(time.Minute, "a/1")
		a.want(t, 1, 0)
		remade.want(t, 1, 1)

		// A pool that was removed is left even if its successor does not work.
		r.Replace(list(fake("d", hangs)))
		r.want(11*time.Second, "idle")
		remade.want(t, 1, 0)
	})
}

func TestAFloodOfJobsLeavesTheLatestAndLosesNoCleanFlag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := fake("a", works)
		r := run(t, failover.Config{}, a)
		r.want(0, "a/1!")
		r.busy <- struct{}{}
		for id := 2; id <= 100; id++ {
			a.jobs <- source.Job{ID: fmt.Sprint(id), Clean: id == 50}
			synctest.Wait()
		}
		<-r.busy
		r.want(0, "a/2 a/100!")
	})
}
