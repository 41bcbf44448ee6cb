package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/logging"
	"github.com/adit-miner/adit/host/internal/state"
)

// progressInterval is the least time between two lines about one device's slow step.
const progressInterval = 2 * time.Second

// reportStatus logs how the rig is doing, and how its set-up advances.
func reportStatus(s *session) error {
	s.background(func(ctx context.Context) {
		status, progress := time.NewTicker(s.options.StatusInterval), time.NewTicker(progressInterval)
		defer status.Stop()
		defer progress.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-status.C:
				logStatus(s.log, s.rig.Snapshot())
			case <-progress.C:
				for _, d := range s.rig.Snapshot().Devices {
					logProgress(s.log, d)
				}
			}
		}
	})
	return nil
}

func logProgress(log *logging.Log, d state.Device) {
	if p := d.Progress; p.UnderWay() {
		log.Routine(fmt.Sprintf("%s: %s %.0f%%", device.Label(d.Index, d.Device), p.Step, 100*p.Fraction()))
	}
}

func logStatus(log *logging.Log, snapshot state.Snapshot) {
	if !slices.ContainsFunc(snapshot.Devices, func(d state.Device) bool { return d.Hashes > 0 || d.Status != state.Preparing }) {
		return // the progress lines say more
	}
	var devices []string
	for _, d := range snapshot.Devices {
		devices = append(devices, describeDevice(d, len(snapshot.Devices) > 1))
	}
	log.Routine(fmt.Sprintf("%s (%s)", state.FormatRate(snapshot.Rate), strings.Join(devices, " | ")),
		"accepted", snapshot.Accepted, "rejected", snapshot.Rejected, "stale", snapshot.Stale, "invalid", snapshot.Invalid,
		"uptime", snapshot.Uptime.Round(time.Second))
}

func describeDevice(d state.Device, withRate bool) string {
	parts := []string{d.Algorithm + " on " + device.Label(d.Index, d.Device)}
	if withRate {
		parts = append(parts, state.FormatRate(d.Rate))
	}
	if d.Status != state.Mining {
		parts = append(parts, string(d.Status))
	}
	if celsius := d.Readings.Celsius; celsius != nil {
		parts = append(parts, fmt.Sprintf("%.0f °C", *celsius))
	}
	if watts := d.Readings.Watts; watts != nil {
		parts = append(parts, fmt.Sprintf("%.0f W", *watts))
	}
	return strings.Join(parts, ", ")
}
