package rig_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

func TestReplacementLosesNoCount(t *testing.T) {
	h := newHarness(t)
	pool := h.mine(2)
	before := []state.Device{h.awaitShares(0), h.awaitShares(1)}
	h.must(h.Pause(before[1].ID, "too hot"))
	h.must(h.Replace(t.Context(), h.algorithm("fake", "2", 1)))
	h.must(h.Resume(before[1].ID, "too hot"))
	for i, was := range before {
		if is := h.awaitShares(i); is.PluginVersion != "2" || is.Pid == was.Pid || is.Restarts != 0 {
			t.Errorf("the device was %+v and is %+v", was, is)
		}
	}

	h.write("2-gpu0.once", crash)
	h.awaitDevice(0, "a crash", restarted)
	if version := h.awaitShares(0).PluginVersion; version != "2" {
		t.Errorf("a restart brought back version %s", version)
	}
	if end := h.stop(); end.Accepted != end.Found || int(end.Accepted) != pool.received("a") {
		t.Errorf("the pool has %d shares, and the rig counts %+v", pool.received("a"), end.Shares)
	}
}

func TestOldPluginStandsBackWhileItsSuccessorTunes(t *testing.T) {
	h := newHarness(t)
	devices := gpus(usualSpeed, usualSpeed)
	devices[0].Views[0].Backend = sdk.CPU // where a replacement is always tuned
	_, pool := h.pool("main", usualPeriod)
	pool.Algorithm.Info.BackendNames = []string{sdk.CPU, sdk.CUDA}
	h.start(devices, pool)
	h.awaitShares(0)
	h.write("2-tuner.once", tuneSlowly)
	replaced := make(chan error)
	go func() { replaced <- h.Replace(t.Context(), h.algorithm("fake", "2", 1)) }()
	h.await("one device to stand still while the other mines", func(s state.Snapshot) bool {
		h.awaitShares(1)
		h.awaitShares(1)
		return h.Snapshot().Devices[0].Hashes == s.Devices[0].Hashes && h.read("2-tuner.once") == ""
	})
	if version := h.awaitShares(1).PluginVersion; version != "1" {
		t.Errorf("the second device moved to version %s before the first had", version)
	}
	h.write("released", "")
	h.must(<-replaced)
}

func TestBrokenReplacementLeavesTheOldPluginMining(t *testing.T) {
	h := newHarness(t)
	h.timing.Probation = deadline
	h.mine(2)
	before := []state.Device{h.awaitShares(0), h.awaitShares(1)}
	for reason, spoil := range map[string]func(*rig.Algorithm){
		"gone":              func(a *rig.Algorithm) { a.Command.Path = h.dir + "/gone" },
		"needs a restart":   func(a *rig.Algorithm) { a.Info.DifficultyMultiplier = 256 },
		"no kernel image":   func(a *rig.Algorithm) { h.write(a.Version+"-cuda.always", noOpen) },
		"ordered to crash":  func(a *rig.Algorithm) { h.write(a.Version+"-gpu0.always", crash) },
		"invalid solutions": func(a *rig.Algorithm) { h.write(a.Version+"-gpu0.always", wrongDigest) },
	} {
		broken := h.algorithm("fake", reason, 1)
		spoil(&broken)
		h.wantIn(fmt.Sprint(h.Replace(t.Context(), broken)), reason)
		for i, was := range before {
			if is := h.awaitShares(i); is.PluginVersion != "1" || is.Pid != was.Pid {
				t.Errorf("after %q the device is %+v", reason, is)
			}
		}
	}
}

// No slow step of a replacement stands between the old plugin's hashing and the new one's, which is
// why a handover takes under a second.
func TestReplacementLeavesNoGap(t *testing.T) {
	h := newHarness(t)
	h.timing.Probation = deadline
	h.mine(1)
	h.awaitShares(0)
	h.write("2-cuda.once", openSlowly)
	h.write("2-gpu0.once", "a mark that its first search takes")
	go func() { _ = h.Replace(t.Context(), h.algorithm("fake", "2", 1)) }()
	h.await("the replacement to start compiling", func(state.Snapshot) bool { return strings.Contains(h.read("log"), "step=compiling") })
	h.awaitShares(0)
	h.awaitShares(0)
	h.write("released", "")
	h.await("the replacement to hash", func(state.Snapshot) bool { return h.read("2-gpu0.once") == "" })
	if strings.Contains(h.read("journal"), "tuned 2") {
		t.Error("the replacement was tuned first")
	}
}

func TestCrampedReplacementGetsTheDeviceToItself(t *testing.T) {
	for reason, order := range map[string]struct{ file, fault string }{
		"out of device memory": {"2-cuda.once", noMemory},
		"of the old rate":      {"2-gpu0.once", limp},
	} {
		t.Run(order.fault, func(t *testing.T) {
			h := newHarness(t)
			h.timing.Probation = 2 * time.Second // for several reports
			h.mine(1)
			for range 5 {
				h.awaitShares(0)
			}
			h.write(order.file, order.fault)
			h.must(h.Replace(t.Context(), h.algorithm("fake", "2", 1)))
			h.wantLogged(reason)
			h.wantIn(h.read("journal"), "tuned 2")
			if device := h.awaitShares(0); device.PluginVersion != "2" || device.Restarts != 0 {
				t.Errorf("the device is %+v", device)
			}
		})
	}
}

func TestOldPluginReturnsIfTheReplacementNeverFits(t *testing.T) {
	h := newHarness(t)
	h.mine(1)
	h.awaitShares(0)
	h.write("2-cuda.always", noMemory)
	h.wantIn(fmt.Sprint(h.Replace(t.Context(), h.algorithm("fake", "2", 1))), "stays with the old plugin: out of device memory")
	if device := h.awaitShares(0); device.PluginVersion != "1" || device.Restarts != 0 {
		t.Errorf("the device is %+v", device)
	}
}

func TestReplacementMayFailOnALaterDevice(t *testing.T) {
	h := newHarness(t)
	h.mine(2)
	h.awaitShares(0)
	h.awaitShares(1)
	h.write("2-gpu1.always", crash)
	err := h.Replace(t.Context(), h.algorithm("fake", "2", 1))
	if first, second := h.awaitShares(0), h.awaitShares(1); !errors.Is(err, rig.ErrSomeStayed) || first.PluginVersion != "2" || second.PluginVersion != "1" {
		t.Errorf("got %v, and versions %s and %s", err, first.PluginVersion, second.PluginVersion)
	}
}

func TestReplacementThatTunesForEverIsGivenUp(t *testing.T) {
	for name, opening := range map[string]string{"beside the old plugin": "", "alone": noMemory} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			h.timing.Standstill = 100 * time.Millisecond
			devices := gpus(usualSpeed)
			devices[0].Views[0].Backend = sdk.CPU // where a replacement is always tuned
			_, pool := h.pool("main", usualPeriod)
			pool.Algorithm.Info.BackendNames = []string{sdk.CPU}
			h.start(devices, pool)
			h.awaitShares(0)
			h.write("2-cpu.once", opening)
			h.write("2-tuner.always", tuneSlowly)
			h.wantIn(fmt.Sprint(h.Replace(t.Context(), h.algorithm("fake", "2", 1))), "kept the device idle")
			if device := h.awaitShares(0); device.PluginVersion != "1" || device.Restarts != 0 {
				t.Errorf("the device is %+v", device)
			}
		})
	}
}
