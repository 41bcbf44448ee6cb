// Package state holds what is known of a running rig: the counters that it keeps, and the
// Snapshot of them that every view reads.
package state

import (
	"time"

	"github.com/adit-miner/adit/sdk"
)

// Snapshot is a rig at one instant. Nothing in it changes afterwards, and it holds no password.
// Its reasons and names come from pools and plugins, so a view must treat them as plain text.
type Snapshot struct {
	Time   time.Time
	Uptime time.Duration
	// Totals covers the whole run, with devices that a reload has since removed.
	Totals
	Devices []Device
	Pools   []Pool
}

// Totals is the work of a device or of a rig. Rates are in hashes a second.
type Totals struct {
	Shares
	Hashes uint64
	// Rate covers the last [RateWindow]. It falls to zero when no hashes are finished.
	Rate float64
	// AverageRate covers the time since the first hashes, with every pause and restart in it.
	AverageRate float64
}

// Add counts the other's work too.
func (t *Totals) Add(other Totals) {
	t.Shares.Add(other.Shares)
	t.Hashes += other.Hashes
	t.Rate += other.Rate
	t.AverageRate += other.AverageRate
}

// Device is one GPU, or all the CPU's threads.
type Device struct {
	// Index is the number by which the operator knows the device.
	Index int
	// Device is as the back end in use sees it.
	sdk.Device
	Algorithm     string
	Plugin        string
	PluginVersion string
	// Pid is the plugin process's, or 0 while there is none.
	Pid int
	// Pool indexes [Snapshot.Pools]. It is -1 while the device has no job.
	Pool int

	Status Status
	// Reason explains any status but [Mining], if there is more to say.
	Reason string
	// Progress is a slow step under way, which may go on beside mining. Its Step is empty if
	// there is none.
	Progress Progress
	// Restarts counts the failures of the device's plugin; LastFailure is the latest one's cause.
	Restarts    int
	LastFailure string

	Totals
	// Measured is the device's [Meter.Measured].
	Measured Span
	Readings Readings
}

// Status is what a device is doing.
type Status string

// The statuses.
const (
	// Starting lasts until the device is open and has passed its known answer.
	Starting Status = "starting"
	// Preparing is set-up and tuning.
	Preparing Status = "preparing"
	Mining    Status = "mining"
	// Throttled means that solutions come faster than they can be checked or sent.
	Throttled Status = "throttled"
	// Idle means that there is no job, or that its nonces are all handed out.
	Idle Status = "idle"
	// Refused means that the plugin cannot do the current job.
	Refused    Status = "refused"
	Paused     Status = "paused"
	Restarting Status = "restarting"
	// SetAside means that the device kept failing, or cannot run the algorithm.
	SetAside Status = "set aside"
	Stopped  Status = "stopped"
)

// Progress is how far a slow step has come.
type Progress struct {
	Step        string
	Done, Total uint64
}

// Readings are a device's sensors. A nil field is unknown.
type Readings struct {
	Celsius          *float64
	HotSpotCelsius   *float64
	MemoryCelsius    *float64
	Watts            *float64
	FanPercent       *float64
	CoreMHz          *float64
	MemoryMHz        *float64
	MemoryUsedBytes  *float64
	MemoryTotalBytes *float64
}

// HashesPerJoule returns the device's efficiency, or nil if its power is unknown.
func (d Device) HashesPerJoule() *float64 {
	if watts := d.Readings.Watts; watts != nil && *watts > 0 {
		return new(d.Rate / *watts)
	}
	return nil
}

// Pool is a pool or a node. A snapshot lists them as they were configured.
type Pool struct {
	URL       string
	User      string
	Algorithm string
	// Connecting lasts until the first job. Alive means logged in and holding one, and Active that
	// devices are mining it.
	Connecting, Alive, Active bool
	// Disconnects counts the times that the pool was alive and failed.
	Disconnects int
	// LastFailure is why the pool is not alive, if it has been tried.
	LastFailure string

	// Jobs counts those that were mined. JobID, Difficulty and Setup are the latest one's.
	Jobs       uint64
	JobID      string
	Difficulty float64
	Setup      sdk.Setup

	Shares
	// Reasons counts the rejected and stale answers by the pool's own text.
	Reasons map[string]uint64
	// Latency is how long the latest answer to a share took.
	Latency time.Duration
}
