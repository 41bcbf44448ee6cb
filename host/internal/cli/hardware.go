package cli

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/adit-miner/adit/host/internal/hardware"
	"github.com/adit-miner/adit/host/internal/hardware/amd"
	"github.com/adit-miner/adit/host/internal/hardware/nvidia"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

func findCard(device sdk.Device) (hardware.Card, error) {
	if strings.Contains(device.Vendor, "NVIDIA") {
		return nvidia.Find(device)
	}
	return amd.Find(os.DirFS("/sys"), device)
}

// watchHardware gives the rig its readings and its thermal guard, and applies the power settings.
func watchHardware(s *session) error {
	s.monitor = hardware.NewMonitor(findCard, s.rig, s.log)
	s.atEnd(s.monitor.Close)
	return s.watchCards(s.first)
}

func (s *session) watchCards(p *plan) error { return s.monitor.Watch(p.cards(), p.options.Hardware) }

// checkCards is watchHardware for --dry-run.
func (in *invocation) checkCards(p *plan) error {
	return hardware.NewMonitor(findCard, nil, in.log).Check(p.cards(), p.options.Hardware)
}

func (p *plan) cards() []sdk.Device {
	var devices []sdk.Device
	for _, d := range p.devices {
		devices = append(devices, d.Views[0])
	}
	return devices
}

// adopt moves the cards' settings and then the rig to a new plan, or neither, so that no card
// mines without the guard or the limit that was asked for.
func (s *session) adopt(next *plan) error {
	if err := s.watchCards(next); err != nil {
		return err
	}
	if err := s.rig.Reconfigure(next.pools, next.devices); err != nil {
		return errors.Join(err, s.watchCards(s.current))
	}
	s.current = next
	return nil
}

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
