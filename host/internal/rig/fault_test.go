package rig_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/failover"
	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

func restarted(d state.Device) bool { return d.Restarts > 0 }

func TestInvalidSolutionsAreHeldBackAndRestartThePlugin(t *testing.T) {
	t.Parallel()
	for fault, reason := range map[string]string{
		wrongDigest:  "another result",
		wrongExtra:   "another result",
		outOfRange:   "outside the range",
		duplicate:    "returned the nonce before",
		missedTarget: "misses the target",
	} {
		t.Run(fault, func(t *testing.T) {
			h := newHarness(t)
			h.once("gpu0", fault)
			h.mine(1)
			device := h.awaitDevice(0, "a restart", restarted)
			h.wantIn(device.LastFailure, reason)
			if device = h.awaitShares(0); device.Invalid < 3 || device.Restarts != 1 {
				t.Errorf("the device is %+v", device)
			}
		})
	}
}

func TestCrashedPluginIsRestartedOnTheSameBackEnd(t *testing.T) {
	h := newHarness(t)
	h.mine(2)
	crashing, bystander := h.awaitShares(0), h.awaitShares(1)
	h.once(sdk.CUDA, noOpen)
	h.once("gpu0", crash)
	h.awaitDevice(0, "a crash and a failure to open", func(d state.Device) bool { return d.Restarts == 2 })
	h.wantLogged("ordered to crash")
	if device := h.awaitShares(0); device.Pid == crashing.Pid || device.Backend != sdk.CUDA || device.Hashes < crashing.Hashes {
		t.Errorf("the device was %+v and is %+v", crashing, device)
	}
	if device := h.awaitShares(1); device.Pid != bystander.Pid {
		t.Errorf("the other device was restarted: %+v", device)
	}
}

func TestHungDeviceIsReplacedWhileJobsKeepComing(t *testing.T) {
	h := newHarness(t)
	h.timing.Stall = shortStall
	pool := h.mine(2)
	h.awaitShares(0)
	h.once("gpu0", hang)
	jobs := 0
	hung := h.awaitDevice(0, "the watchdog", func(d state.Device) bool {
		jobs++
		pool.send(endless(fmt.Sprint(jobs)))
		return restarted(d)
	})
	h.wantIn(hung.LastFailure, "frozen")
	h.awaitShares(0)
	h.awaitShares(1)
}

func TestDeviceWhoseBatchesOutlastTheWatchdogGetsMoreTime(t *testing.T) {
	h := newHarness(t)
	h.timing.Stall = shortStall
	h.always("gpu0", crawl)
	h.mine(1)
	if device := h.awaitDevice(0, "two batches", func(d state.Device) bool { return d.Measured.Hashes > 0 }); device.Restarts == 0 {
		t.Errorf("the watchdog never fired: %+v", device)
	}
}

func TestReferenceIsRestarted(t *testing.T) {
	t.Parallel()
	for _, fault := range []string{crash, hang} {
		t.Run(fault, func(t *testing.T) {
			h := newHarness(t)
			h.timing.Stall = shortStall
			h.mine(1)
			h.awaitShares(0)
			h.once("reference", fault)
			h.await("a restart", func(state.Snapshot) bool {
				return strings.Contains(h.read("log"), "restarting the process that checks")
			})
			h.awaitShares(0)
			if end := h.stop(); end.Accepted != end.Found {
				t.Errorf("shares were lost: %+v", end.Shares)
			}
		})
	}
}

func TestOpenCLStandsInForCUDA(t *testing.T) {
	h := newHarness(t)
	h.always(sdk.CUDA, noOpen)
	_, config := h.pool("main", usualPeriod)
	devices := gpus(usualSpeed, usualSpeed)
	devices[1].Views = devices[1].Views[:1]
	h.start(devices, config)
	if device := h.awaitShares(0); device.Backend != sdk.OpenCL || device.Restarts != 0 {
		t.Errorf("the device is %+v", device)
	}
	h.wantLogged("did not open on cuda; using opencl: device=0 error=\"no kernel image")
	h.wantIn(h.awaitStatus(1, state.SetAside).Reason, "no kernel image")
}

func TestOneFailureToOpenKeepsTheBackEnd(t *testing.T) {
	h := newHarness(t)
	h.once(sdk.CUDA, noOpen)
	h.mine(1)
	if device := h.awaitShares(0); device.Backend != sdk.CUDA {
		t.Errorf("the device is %+v", device)
	}
}

func TestFailingDeviceIsSetAsideUntilAReload(t *testing.T) {
	h := newHarness(t)
	h.always("gpu0", wrongDigest)
	_, config := h.pool("main", usualPeriod)
	devices := gpus(usualSpeed, usualSpeed)
	h.start(devices, config)
	if device := h.awaitStatus(0, state.SetAside); device.Pid != 0 || device.Accepted != 0 {
		t.Errorf("the device is %+v", device)
	}
	h.wantLogged("setting the device aside")
	h.awaitShares(1)

	h.always("gpu0", "")
	h.must(h.Reconfigure([]rig.Pool{config}, devices))
	h.awaitShares(0)
}

func TestRunFailsWithNoDeviceLeft(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		spoil  func(*harness, *rig.Algorithm)
		reason string
	}{
		"no back end opens": {func(h *harness, _ *rig.Algorithm) { h.always(sdk.CUDA, noOpen); h.always(sdk.OpenCL, noOpen) }, "no kernel image"},
		"no back end":       {func(_ *harness, a *rig.Algorithm) { a.Info.BackendNames = []string{sdk.CPU} }, "no cuda back end"},
		"bad parameter":     {func(_ *harness, a *rig.Algorithm) { a.Params["period"] = "x" }, "want a whole number"},
		"no plugin":         {func(h *harness, a *rig.Algorithm) { a.Command.Path = h.dir + "/gone" }, "gone"},
		"crashes":           {func(h *harness, _ *rig.Algorithm) { h.always("gpu0", crash) }, "ordered to crash"},
		"no reference":      {func(h *harness, _ *rig.Algorithm) { h.always("reference", crash) }, "cannot be checked"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			_, config := h.pool("main", usualPeriod)
			test.spoil(h, &config.Algorithm)
			h.start(gpus(usualSpeed), config)
			err := h.wait()
			if !errors.Is(err, rig.ErrNoDeviceLeft) || h.Snapshot().Accepted != 0 {
				t.Fatalf("the run ended with %v and %+v", err, h.Snapshot().Shares)
			}
			h.wantIn(err.Error(), test.reason)
		})
	}
}

func TestRunFailsWithNoPoolLeft(t *testing.T) {
	h := newHarness(t)
	pool, config := h.pool("main", usualPeriod)
	pool.drop(true)
	r, err := rig.New(rig.Config{
		Pools: []rig.Pool{config}, Devices: gpus(usualSpeed), Failover: failover.Config{MaxFailures: 2, RetryPause: time.Millisecond},
	})
	h.must(err)
	h.wantIn(fmt.Sprint(r.Run(t.Context())), "connection refused")
}

func TestDeviceThatOpensSlowlyHasLongerForItsFirstBatch(t *testing.T) {
	h := newHarness(t)
	h.timing.Stall, h.timing.SlowBatch, h.timing.Openings = 2*shortStall, 3*shortStall, 4
	h.once(sdk.CUDA, openSlowly)
	h.once("gpu0", hang)
	pool, config := h.pool("main", usualPeriod)
	pool.send(endless("a"))
	h.start(gpus(usualSpeed), config)
	h.awaitDevice(0, "the opening", func(d state.Device) bool { return d.Progress.Step == "compiling" })
	time.Sleep(shortStall)
	h.write("released", "")
	h.wantIn(h.awaitDevice(0, "the watchdog", restarted).LastFailure, "no progress for 3s")
}
