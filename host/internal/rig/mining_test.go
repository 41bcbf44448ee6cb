package rig_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

func TestCountsAreHonest(t *testing.T) {
	h := newHarness(t)
	pool := h.mine(2)
	<-h.Hashing()
	first, second := h.awaitShares(0), h.awaitShares(1)
	if first.Pid == second.Pid || first.Status != state.Mining || first.Pool != 0 || first.Backend != sdk.CUDA {
		t.Errorf("the devices are %+v and %+v", first, second)
	}
	end := h.stop()

	var searched uint64
	for _, b := range h.batches() {
		searched += b.count
	}
	if end.Hashes != searched {
		t.Errorf("%d hashes are reported and %d were done", end.Hashes, searched)
	}
	if end.Accepted != end.Found || int(end.Accepted) != pool.received("a") || end.AcceptedDifficulty != 2*float64(end.Accepted) {
		t.Errorf("the pool has %d shares, and the rig counts %+v", pool.received("a"), end.Shares)
	}
	if shown := end.Pools[0]; shown.Accepted != end.Accepted || shown.JobID != "a" || shown.User != "main" {
		t.Errorf("the pool is %+v", shown)
	}
	if end.Rate <= 0 || end.Devices[0].Status != state.Stopped || strings.Contains(fmt.Sprintf("%+v", end), "secret") {
		t.Errorf("the run ends in %+v", end)
	}
}

func TestFastDeviceRollsTheExtranonce(t *testing.T) {
	h := newHarness(t)
	_, config := h.pool("main", 1<<30)
	h.start(gpus(2e10), config)
	h.await("four spaces to be spent", func(s state.Snapshot) bool { return s.Hashes > 4<<32 && s.Accepted > 16 })
}

func TestLimitedSpaceIsSpentOnceAndIdlingExplained(t *testing.T) {
	h := newHarness(t)
	pool, config := h.pool("main", 1<<26)
	limited := fakeJob{id: "limited", spaces: 1, nonces: 1 << 32}
	pool.send(limited)
	h.start(gpus(5e9, 5e7), config)
	h.await("hashes", func(s state.Snapshot) bool { return s.Hashes > 0 })
	limited.keepsEarlier = true
	pool.send(limited)

	idle := h.await("the whole space", func(s state.Snapshot) bool {
		return s.Hashes == 1<<32 && s.Accepted == 64 && s.Devices[0].Status == state.Idle && s.Devices[1].Status == state.Idle
	})
	h.wantIn(idle.Devices[0].Reason, "every nonce")
	h.wantLogged("idle until the next job")

	pool.send(endless("b"))
	h.awaitJob(pool, "b")
}

func TestNoNonceRepeatsAcrossResendsAndReconnections(t *testing.T) {
	h := newHarness(t)
	pool := h.mine(2)
	for _, upset := range []func(){
		func() { pool.send(endless("a")) },
		func() { pool.drop(false) },
		func() { pool.send(endless("b")); h.awaitJob(pool, "b"); pool.send(endless("a")) },
		func() {
			h.once("gpu0", crash)
			h.awaitDevice(0, "a crash", func(d state.Device) bool { return d.Restarts == 1 })
		},
	} {
		h.awaitJob(pool, "a")
		upset()
	}
	h.awaitShares(0)
	h.wantLogged("left the old block")
}

func TestDevicesIdleWithoutAPool(t *testing.T) {
	h := newHarness(t)
	pool := h.mine(1)
	before := h.awaitShares(0)
	pool.drop(true)
	if idle := h.awaitStatus(0, state.Idle); idle.Pool != -1 {
		t.Errorf("the idle device is on pool %d", idle.Pool)
	}
	if shown := h.Snapshot().Pools[0]; shown.Alive || shown.Disconnects != 1 || shown.LastFailure == "" {
		t.Errorf("the pool is %+v", shown)
	}
	pool.drop(false)
	if after := h.awaitShares(0); after.Pid != before.Pid {
		t.Errorf("the device has lost its process, and so its dataset: %+v", after)
	}
}

func TestSolutionsInHandWhenAConnectionEndsAreStaleUnlessTheyAreBlocks(t *testing.T) {
	t.Parallel()
	for _, lasting := range []bool{false, true} {
		t.Run(fmt.Sprint("lasting=", lasting), func(t *testing.T) {
			h := newHarness(t)
			pool, config := h.pool("main", usualPeriod/64)
			job := endless("a")
			if lasting {
				job.expired = make(chan struct{})
			}
			pool.send(job)
			release := withholdAnswers(pool)
			defer release()
			h.start(gpus(usualSpeed), config)
			// 128 can be on their way to the pool. The device's allowance may then stop it at 192.
			h.await("a backlog", func(s state.Snapshot) bool { return s.Pending() > 150 })
			pool.drop(true)
			h.awaitStatus(0, state.Idle)
			release()
			if end := h.stop(); (end.Accepted == end.Found) != lasting || end.Accepted != uint64(pool.received("a")) {
				t.Errorf("the pool got %d shares of %+v", pool.received("a"), end.Shares)
			}
		})
	}
}

func TestAnswersAreCountedByReason(t *testing.T) {
	h := newHarness(t)
	pool, config := h.pool("main", usualPeriod)
	verdicts := []source.Verdict{
		{Outcome: source.Rejected, Reason: "low difficulty"},
		{Outcome: source.Rejected, Reason: "low difficulty"},
		{Outcome: source.Rejected},
		{Outcome: source.Stale, Reason: "job not found"},
		{Outcome: source.Accepted},
	}
	pool.answer = func(_ context.Context, share int) source.Verdict { return verdicts[min(share, len(verdicts)-1)] }
	h.start(gpus(usualSpeed), config)
	h.awaitShares(0)
	end := h.stop()
	const want = "map[job not found:1 low difficulty:2 no reason given:1]"
	if shown := end.Pools[0]; fmt.Sprint(shown.Reasons) != want || shown.Rejected != 3 || end.Devices[0].Stale != 1 {
		t.Errorf("the pool is %+v", shown)
	}
}

// withholdAnswers makes the pool answer nothing until the returned function is called.
func withholdAnswers(pool *fakePool) (release func()) {
	released, release := context.WithCancel(context.Background())
	pool.answer = func(ctx context.Context, _ int) source.Verdict {
		select {
		case <-released.Done():
			return source.Verdict{Outcome: source.Accepted}
		case <-ctx.Done():
			return source.Verdict{Outcome: source.Stale, Reason: "no answer"}
		}
	}
	return release
}

func TestSlowAnswersHoldUpNoShareAndAreAwaitedAtExit(t *testing.T) {
	h := newHarness(t)
	pool, config := h.pool("main", usualPeriod)
	release := withholdAnswers(pool)
	h.start(gpus(usualSpeed), config)
	h.awaitJob(pool, "a")
	h.cancel()
	h.awaitStatus(0, state.Stopped)
	release()
	if end := h.stop(); end.Accepted != end.Found {
		t.Errorf("the run ends with %+v", end.Shares)
	}
}

func TestExitDoesNotWaitForEver(t *testing.T) {
	h := newHarness(t)
	h.timing.Drain = 100 * time.Millisecond
	pool, config := h.pool("main", usualPeriod)
	defer withholdAnswers(pool)()
	h.start(gpus(usualSpeed), config)
	h.awaitJob(pool, "a")
	if end := h.stop(); end.Stale != end.Found {
		t.Errorf("the run ends with %+v", end.Shares)
	}
}

func TestBestUncheckedSolutionIsSentAtExit(t *testing.T) {
	h := newHarness(t)
	h.timing.Drain = 100 * time.Millisecond
	pool := h.mine(1)
	h.awaitShares(0)
	h.once("reference", hang)
	h.await("solutions behind a frozen reference", func(s state.Snapshot) bool {
		return h.read("1-reference.once") == "" && s.Pending() >= 16
	})
	end := h.stop()

	// The fake device finds every period'th nonce, and they are checked in order.
	space, _ := fakeJob{pool: pool, id: "a", spaces: 1}.Space(0)
	value := func(nonce uint64) sdk.Target {
		return sdk.LittleEndian.Value(fakeHash(sdk.Header.Input(space.Data, nonce), usualPeriod).Digest)
	}
	checked := end.Accepted - 1
	best := checked * usualPeriod
	for i := checked; i < end.Found; i++ {
		if value(i*usualPeriod).Int().Cmp(value(best).Int()) < 0 {
			best = i * usualPeriod
		}
	}
	if end.Stale == 0 || !pool.shares[fmt.Sprint("a/0/", best)] {
		t.Errorf("the pool has %v, and the best nonce is %d", pool.shares, best)
	}
}

// awaitLeftAlone waits for the first device to keep a status, and its process, for longer than
// the watchdog waits.
func (h *harness) awaitLeftAlone(status state.Status) state.Device {
	h.t.Helper()
	return h.awaitDevice(0, "the watchdog to keep still", func(before state.Device) bool {
		if before.Status != status || before.Pid == 0 {
			return false
		}
		time.Sleep(h.timing.Stall + shortStall/2)
		after := h.Snapshot().Devices[0]
		return after.Status == status && after.Pid == before.Pid
	})
}

func TestFloodThrottlesTheDeviceButNotANewBlock(t *testing.T) {
	h := newHarness(t)
	h.timing.Stall = 2 * shortStall
	pool, config := h.pool("main", 1)
	release := withholdAnswers(pool)
	defer release()
	h.start(gpus(usualSpeed), config)
	h.wantIn(h.awaitStatus(0, state.Throttled).Reason, "faster than")
	before := h.awaitLeftAlone(state.Throttled)
	if before.Pending() > 300*uint64(1+before.Restarts) {
		t.Errorf("the throttled device is %+v", before)
	}
	h.wantLogged("throttling")

	// The old block's solutions go stale and the device moves on, though no share is answered.
	oldData := h.batches()[0].data
	pool.send(endless("b"))
	h.await("the new block", func(s state.Snapshot) bool {
		batches := h.batches()
		return batches[len(batches)-1].data != oldData && s.Stale+uint64(pool.received("a")) >= before.Found
	})
	release()
	h.awaitJob(pool, "b")
}

func TestSlowSetUpIsShownAndLeftAlone(t *testing.T) {
	h := newHarness(t)
	h.timing.Stall = 2 * shortStall
	pool, config := h.pool("main", usualPeriod)
	slow := endless("slow")
	slow.setup.Seed = slowSeed
	pool.send(slow)
	h.start(gpus(usualSpeed), config)
	h.awaitDevice(0, "progress", func(d state.Device) bool { return d.Status == state.Preparing && d.Progress.Step == "building" })
	h.await("the reference to be warmed", func(state.Snapshot) bool { return strings.Contains(h.read("journal"), "reference slow") })
	h.awaitLeftAlone(state.Preparing)

	// A newer set-up cancels the build.
	pool.send(endless("b"))
	h.awaitJob(pool, "b")
	pool.send(slow)
	h.write("released", "")
	h.awaitJob(pool, "slow")
	if device := h.Snapshot().Devices[0]; device.Progress.Step != "" {
		t.Errorf("the device is %+v", device)
	}
}

func TestRejectionsHintAtTheAlgorithmUnlessAShareWasAccepted(t *testing.T) {
	for accepted, hints := range map[int]int{0: 1, 1: 0} {
		t.Run(fmt.Sprint(accepted, " accepted"), func(t *testing.T) {
			h := newHarness(t)
			pool, config := h.pool("main", usualPeriod)
			begun := make(chan struct{})
			pool.answer = func(_ context.Context, share int) source.Verdict {
				if share < accepted {
					return source.Verdict{Outcome: source.Accepted}
				}
				<-begun
				return source.Verdict{Outcome: source.Rejected}
			}
			h.start(gpus(usualSpeed), config)
			h.await("the accepted shares", func(s state.Snapshot) bool { return s.Accepted == uint64(accepted) })
			close(begun)
			h.await("rejections", func(s state.Snapshot) bool { return s.Rejected >= 10 })
			h.stop()
			if got := strings.Count(h.read("log"), "check -a"); got != hints || pool.connected() != 1 {
				t.Errorf("%d hints and %d connections, want %d and 1", got, pool.connected(), hints)
			}
		})
	}
}

func TestRefusedWorkIsLoggedOnce(t *testing.T) {
	h := newHarness(t)
	pool := h.mine(1)
	h.awaitShares(0)
	for i := range 3 {
		refused := endless(fmt.Sprint("refused", i))
		refused.setup.Seed = unknownSeed
		pool.send(refused)
		h.await("the job", func(s state.Snapshot) bool { return s.Pools[0].JobID == refused.id })
		h.wantIn(h.awaitStatus(0, state.Refused).Reason, "unknown seed")
	}
	pool.send(endless("b"))
	h.awaitJob(pool, "b")
	if lines := strings.Count(h.read("log"), "unknown seed"); lines != 1 || h.Snapshot().Devices[0].Restarts != 0 {
		t.Errorf("the refusal is in %d lines of the log, and the device is %+v", lines, h.Snapshot().Devices[0])
	}
}
