package rig_test

import (
	"testing"

	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/host/internal/state"
)

func TestPauseLastsUntilEveryReasonIsLifted(t *testing.T) {
	h := newHarness(t)
	h.mine(2)
	before := h.awaitShares(0)
	h.must(h.Pause(before.ID, "too hot"))
	h.must(h.Pause(before.ID, "by request"))
	h.must(h.Resume(before.ID, "by request"))
	if paused := h.Snapshot().Devices[0]; paused.Status != state.Paused || paused.Reason != "too hot" {
		t.Errorf("the device is %+v", paused)
	}
	h.await("one device to stand still while the other mines", func(s state.Snapshot) bool {
		h.awaitShares(1)
		h.awaitShares(1)
		return h.Snapshot().Devices[0].Hashes == s.Devices[0].Hashes
	})
	h.must(h.Resume(before.ID, "too hot"))
	if after := h.awaitShares(0); after.Pid != before.Pid {
		t.Errorf("the pause restarted the plugin")
	}
	if h.Pause("absent", "too hot") == nil {
		t.Error("a device that is not there was paused")
	}
}

func TestReadingsReachTheSnapshot(t *testing.T) {
	h := newHarness(t)
	h.mine(1)
	device := h.awaitShares(0)
	if device.HashesPerJoule() != nil {
		t.Error("the efficiency is known without a power reading")
	}
	h.SetReadings(device.ID, state.Readings{Watts: new(100.0)})
	device = h.Snapshot().Devices[0]
	if *device.HashesPerJoule() != device.Rate/100 || device.Readings.FanPercent != nil {
		t.Errorf("the device is %+v", device)
	}
}

func TestFailoverAndSwitchChangeTheAlgorithm(t *testing.T) {
	h := newHarness(t)
	main, mainConfig := h.pool("main", usualPeriod)
	backup, backupConfig := h.pool("backup", usualPeriod+1)
	backupConfig.Algorithm = h.algorithm("other", "1", backup.period)
	h.start(gpus(usualSpeed), mainConfig, backupConfig)
	h.awaitJob(main, "a")
	if h.SwitchPool(2) == nil {
		t.Error("the rig switched to a pool that is not there")
	}

	h.must(h.SwitchPool(1))
	h.awaitJob(backup, "a")
	if s := h.Snapshot(); s.Devices[0].Algorithm != "other" || s.Devices[0].Pool != 1 || s.Pools[0].Active || !s.Pools[1].Active {
		t.Errorf("after the switch the rig is %+v", s)
	}
	backup.drop(true)
	h.awaitJob(main, "a")
	if end := h.stop(); end.Invalid != 0 || end.Devices[0].Restarts != 0 || end.Accepted != end.Pools[0].Accepted+end.Pools[1].Accepted {
		t.Errorf("the run ends in %+v", end)
	}
}

func TestPoolWhoseJobsAreRefusedGivesWay(t *testing.T) {
	h := newHarness(t)
	main, mainConfig := h.pool("main", usualPeriod)
	backup, backupConfig := h.pool("backup", usualPeriod)
	refused := endless("refused")
	refused.setup.Seed = unknownSeed
	main.send(refused)
	h.start(gpus(usualSpeed, usualSpeed), mainConfig, backupConfig)
	h.awaitJob(backup, "a")

	main.send(endless("b"))
	h.awaitJob(main, "b")
	if connections := main.connected(); connections != 1 {
		t.Errorf("the main pool had %d connections", connections)
	}
}

func TestDevicesAreGivenToPools(t *testing.T) {
	h := newHarness(t)
	devices := gpus(usualSpeed, usualSpeed)
	_, common := h.pool("common", usualPeriod)
	own, ownConfig := h.pool("own", usualPeriod)
	ownConfig.Devices = []string{devices[1].ID()}
	if _, err := rig.New(rig.Config{Pools: []rig.Pool{ownConfig}, Devices: devices}); err == nil {
		t.Error("a device was left without a pool")
	}
	h.start(devices, common, ownConfig)
	if first, second := h.awaitShares(0), h.awaitShares(1); first.Pool != 0 || second.Pool != 1 {
		t.Errorf("the devices are on pools %d and %d", first.Pool, second.Pool)
	}
	// Two connections now bring the same job, which the devices must still share.
	own.drop(true)
	h.awaitDevice(1, "the common pool", func(d state.Device) bool { return d.Pool == 0 })
	h.awaitShares(1)
}

func TestReconfigureKeepsWhatIsUnchanged(t *testing.T) {
	h := newHarness(t)
	devices := gpus(usualSpeed, usualSpeed, usualSpeed)
	main, mainConfig := h.pool("main", usualPeriod)
	next, nextConfig := h.pool("next", usualPeriod)
	h.start(devices[:2], mainConfig)
	kept, removed := h.awaitShares(0), h.awaitShares(1)

	devices = []rig.Device{devices[0], devices[2]}
	if h.Reconfigure(nil, devices) == nil || h.Snapshot().Devices[1].ID != removed.ID {
		t.Error("a configuration without a pool was applied")
	}
	h.must(h.Reconfigure([]rig.Pool{mainConfig, nextConfig}, devices))
	h.awaitShares(1)
	if main.connected() != 1 {
		t.Errorf("the pool that stayed was connected to %d times", main.connected())
	}

	h.must(h.Reconfigure([]rig.Pool{nextConfig}, devices))
	h.awaitJob(next, "a")
	if h.awaitShares(0).Pid != kept.Pid {
		t.Error("the device that stayed was restarted")
	}
	if end := h.stop(); int(end.Accepted) != main.received("a")+next.received("a") || len(end.Pools) != 1 {
		t.Errorf("the run ends in %+v", end)
	}
}
