package supervisor

import (
	"time"

	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

const (
	// linger is how long a report goes on describing a device. It spans several of them.
	linger = 2 * time.Second

	throttleReason = "solutions come faster than they can be checked or sent; the pool's difficulty is too low, or its answers too slow"
)

// activity is what a session is doing. A status of Mining means only that it has work.
type activity struct {
	pid      int
	status   state.Status
	reason   string
	progress state.Progress
	// blocked is true while the device has found all the solutions that it is allowed.
	blocked bool
	// measured is what the session has hashed since its first report.
	measured state.Span

	lastHashes, lastProgress, lastThrottled time.Time
}

func (s *session) publish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.published = s.activity
}

func (s *session) current() activity {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.published
}

func (a activity) describe(now time.Time, device *state.Device) {
	device.Pid, device.Status, device.Reason = a.pid, a.status, a.reason
	// A step that was cancelled never reports its end.
	if a.lastHashes.Sub(a.lastProgress) < linger {
		device.Progress = a.progress
	}
	switch {
	case a.status != state.Mining:
	case a.blocked || now.Sub(a.lastThrottled) < linger:
		device.Status, device.Reason = state.Throttled, throttleReason
	case a.lastHashes.IsZero() || device.Progress.Step != "" && now.Sub(a.lastHashes) >= linger:
		device.Status = state.Preparing
	}
}

// Snapshot returns the device's state, less its pool and its readings.
func (s *Supervisor) Snapshot(now time.Time) state.Device {
	s.mu.Lock()
	defer s.mu.Unlock()
	device := s.shown
	device.Index = s.orders.Device.Index
	if len(s.sessions) > 0 {
		s.sessions[0].current().describe(now, &device)
	}
	if s.orders.Pause != "" && device.Status != state.SetAside && device.Status != state.Stopped {
		device.Status, device.Reason = state.Paused, s.orders.Pause
	}
	device.Totals = state.Totals{
		Shares:      s.tally.Shares(),
		Hashes:      s.meter.Hashes(),
		Rate:        s.meter.Rate(now),
		AverageRate: s.meter.AverageRate(now),
	}
	device.Measured = s.meter.Measured()
	return device
}

// show needs s.mu.
func (s *Supervisor) show(program *Program, view sdk.Device) {
	s.shown.Device, s.shown.Algorithm = view, program.Info.Name()
	s.shown.Plugin, s.shown.PluginVersion = program.Plugin, program.Version
}

func (s *Supervisor) countHashes(now time.Time, hashes uint64, silence time.Duration) {
	s.mu.Lock()
	first := s.meter.Hashes() == 0
	s.meter.Add(now, hashes, silence)
	s.mu.Unlock()
	if first {
		s.config.OnHashes()
	}
}
