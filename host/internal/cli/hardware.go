package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/adit-miner/adit/host/internal/hardware"
	"github.com/adit-miner/adit/host/internal/hardware/amd"
	"github.com/adit-miner/adit/host/internal/hardware/nvidia"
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
