package api

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/logging"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

// Status is the body of /api/v1/status, which docs/monitoring.md explains. Scripts depend on it:
// members may be added, but none may go or change its type. What is unknown is null.
type Status struct {
	Version string    `json:"version"`
	Host    string    `json:"host"`
	Time    time.Time `json:"time"`
	Uptime  float64   `json:"uptime_seconds"`
	Healthy bool      `json:"healthy"`
	Health  string    `json:"health"`
	Control bool      `json:"control"`
	Work
	Devices []Device `json:"devices"`
	Pools   []Pool   `json:"pools"`
	Plugins []Plugin `json:"plugins"`
}

// Shares is [state.Shares].
type Shares struct {
	Accepted           uint64     `json:"accepted"`
	Rejected           uint64     `json:"rejected"`
	Stale              uint64     `json:"stale"`
	Invalid            uint64     `json:"invalid"`
	AcceptedDifficulty float64    `json:"accepted_difficulty"`
	LastAccepted       *time.Time `json:"last_accepted"`
}

// Work is what a rig or a device has done, and at what cost.
type Work struct {
	Rate        float64  `json:"hashes_per_second"`
	AverageRate float64  `json:"average_hashes_per_second"`
	Hashes      uint64   `json:"hashes"`
	Watts       *float64 `json:"watts"`
	Efficiency  *float64 `json:"hashes_per_joule"`
	Shares
}

// Device is [state.Device].
type Device struct {
	// Key is what -d calls the device.
	Key           string         `json:"key"`
	ID            string         `json:"id"`
	Name          string         `json:"name"`
	Kind          sdk.DeviceKind `json:"kind"`
	Backend       string         `json:"backend"`
	Bus           *int           `json:"pci_bus"`
	Algorithm     string         `json:"algorithm"`
	Plugin        string         `json:"plugin"`
	PluginVersion string         `json:"plugin_version"`
	Pool          *int           `json:"pool"`
	Status        state.Status   `json:"status"`
	Reason        string         `json:"reason"`
	Resumable     bool           `json:"resumable"`
	Progress      *Progress      `json:"progress"`
	Restarts      int            `json:"restarts"`
	LastFailure   string         `json:"last_failure"`
	Work
	Celsius        *float64 `json:"celsius"`
	HotSpotCelsius *float64 `json:"hot_spot_celsius"`
	MemoryCelsius  *float64 `json:"memory_celsius"`
	FanPercent     *float64 `json:"fan_percent"`
	CoreMHz        *float64 `json:"core_mhz"`
	MemoryMHz      *float64 `json:"memory_mhz"`
	MemoryUsed     *float64 `json:"memory_used_bytes"`
	MemoryTotal    *float64 `json:"memory_total_bytes"`
}

// Progress is [state.Progress].
type Progress struct {
	Step     string  `json:"step"`
	Fraction float64 `json:"fraction"`
}

// Pool is [state.Pool].
type Pool struct {
	URL         string          `json:"url"`
	User        string          `json:"user"`
	Algorithm   string          `json:"algorithm"`
	State       state.PoolState `json:"state"`
	Disconnects int             `json:"disconnects"`
	LastFailure string          `json:"last_failure"`
	Jobs        uint64          `json:"jobs"`
	JobID       string          `json:"job_id"`
	Height      *uint64         `json:"height"`
	Difficulty  float64         `json:"difficulty"`
	Latency     *float64        `json:"latency_seconds"`
	Shares
	Reasons map[string]uint64 `json:"reasons"`
}

// Plugin is an installed plugin file.
type Plugin struct {
	File       string   `json:"file"`
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Algorithms []string `json:"algorithms"`
	Broken     bool     `json:"broken"`
}

func (s *server) status() Status {
	snapshot := s.Snapshot()
	status := Status{
		Version: s.Version, Host: s.Host, Time: snapshot.Time.UTC(), Uptime: snapshot.Uptime.Seconds(),
		Control: s.Token != "", Work: workOf(snapshot.Totals),
		Devices: []Device{}, Pools: []Pool{}, Plugins: []Plugin{},
	}
	status.Health, status.Healthy = snapshot.Health()
	status.Watts, status.Efficiency = snapshot.Power()
	for _, d := range snapshot.Devices {
		status.Devices = append(status.Devices, deviceOf(d))
	}
	for _, p := range snapshot.Pools {
		status.Pools = append(status.Pools, poolOf(p))
	}
	for _, p := range s.Plugins() {
		plugin := Plugin{logging.Clean(filepath.Base(p.Path)), logging.Clean(p.Name), logging.Clean(p.Version), []string{}, p.Err != nil}
		for _, algorithm := range p.Algorithms {
			plugin.Algorithms = append(plugin.Algorithms, logging.Clean(algorithm.Name()))
		}
		status.Plugins = append(status.Plugins, plugin)
	}
	return status
}

func sharesOf(s state.Shares) Shares {
	return Shares{s.Accepted, s.Rejected, s.Stale, s.Invalid, s.AcceptedDifficulty, known(s.LastAccepted.UTC(), !s.LastAccepted.IsZero())}
}

func workOf(t state.Totals) Work {
	return Work{Rate: t.Rate, AverageRate: t.AverageRate, Hashes: t.Hashes, Shares: sharesOf(t.Shares)}
}

func deviceOf(d state.Device) Device {
	r := d.Readings
	shown := Device{
		Key: device.Key(d.Index, d.Device), ID: d.ID, Name: d.Name, Kind: d.Kind, Backend: d.Backend, Bus: known(d.Bus()),
		Algorithm: d.Algorithm, Plugin: d.Plugin, PluginVersion: d.PluginVersion, Pool: known(d.Pool, d.Pool >= 0),
		Status: d.Status, Reason: d.Reason, Progress: known(Progress{d.Progress.Step, d.Progress.Fraction()}, d.Progress.UnderWay()),
		Resumable: d.Status == state.Paused && strings.Contains(d.Reason, pauseReason),
		Restarts:  d.Restarts, LastFailure: d.LastFailure, Work: workOf(d.Totals),
		Celsius: r.Celsius, HotSpotCelsius: r.HotSpotCelsius, MemoryCelsius: r.MemoryCelsius, FanPercent: r.FanPercent,
		CoreMHz: r.CoreMHz, MemoryMHz: r.MemoryMHz, MemoryUsed: r.MemoryUsedBytes, MemoryTotal: r.MemoryTotalBytes,
	}
	shown.Watts, shown.Efficiency = r.Watts, d.HashesPerJoule()
	return shown
}

func poolOf(p state.Pool) Pool {
	return Pool{
		URL: p.URL, User: p.User, Algorithm: p.Algorithm, State: p.State(), Disconnects: p.Disconnects, LastFailure: p.LastFailure,
		Jobs: p.Jobs, JobID: p.JobID, Height: known(p.Setup.Height, p.Setup.HasHeight), Difficulty: p.Difficulty,
		Latency: known(p.Latency.Seconds(), p.Latency > 0), Shares: sharesOf(p.Shares), Reasons: p.Reasons,
	}
}

func known[T any](value T, isKnown bool) *T {
	if !isKnown {
		return nil
	}
	return &value
}
