package cli

import (
	"errors"
	"slices"
	"sync"

	"github.com/adit-miner/adit/host/internal/hardware"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

// benchSensors stands in for the rig during a benchmark, which cannot pause and stay a measurement.
type benchSensors struct {
	readings, pauses sync.Map
}

// watchBench is watchHardware for a benchmark. The caller must close the monitor.
func (in *invocation) watchBench(rounds [][]*measurement, sensors *benchSensors) (*hardware.Monitor, error) {
	all := slices.Concat(rounds...)
	slices.SortStableFunc(all, func(a, b *measurement) int { return a.device.Index - b.device.Index })
	var devices []sdk.Device
	for _, m := range all {
		if view := m.device.Preferred(); !slices.ContainsFunc(devices, func(d sdk.Device) bool { return d.ID == view.ID }) {
			devices = append(devices, view)
		}
	}
	monitor := hardware.NewMonitor(findCard, sensors, in.log)
	return monitor, monitor.Watch(devices, in.options.Hardware)
}

func (b *benchSensors) SetReadings(id string, readings state.Readings) {
	b.readings.Store(id, readings)
}

func (b *benchSensors) Pause(id, reason string) error {
	b.pauses.Store(id, errors.New(reason))
	return nil
}

func (b *benchSensors) Resume(id, _ string) error {
	b.pauses.Delete(id)
	return nil
}

// read returns a device's latest readings, and why it must stop if it must.
func (b *benchSensors) read(id string) (state.Readings, error) {
	latest, _ := b.readings.Load(id)
	pause, _ := b.pauses.Load(id)
	readings, _ := latest.(state.Readings)
	reason, _ := pause.(error)
	return readings, reason
}
