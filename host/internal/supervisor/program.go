package supervisor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/verify"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

// Algorithm is an algorithm as one plugin offers it, with the operator's parameters.
type Algorithm struct {
	Info    sdk.Info
	Command client.Command
	// Plugin and Version are the plugin's name and version.
	Plugin, Version string
	Params          sdk.Params
	CacheDir        string
}

// Key names the hash function: the algorithm and its parameters, whichever plugin computes it.
func (a Algorithm) Key() string {
	words := []string{a.Info.Name()}
	for _, name := range slices.Sorted(maps.Keys(a.Params)) {
		words = append(words, name+"="+a.Params[name])
	}
	return strings.Join(words, " ")
}

func (a Algorithm) selection(backend string) client.Selection {
	return client.Selection{Algorithm: a.Info.Name(), Params: a.Params, CacheDir: a.CacheDir, Backend: backend}
}

// MineOptions returns what opens a device for the algorithm.
func (a Algorithm) MineOptions(view sdk.Device, threads int) client.MineOptions {
	return client.MineOptions{Selection: a.selection(view.Backend), DeviceID: view.ID, Threads: threads}
}

// NewReference returns the algorithm's reference, which starts no process until it is used.
func (a Algorithm) NewReference(patience time.Duration, log hclog.Logger) *verify.Reference {
	return &verify.Reference{Command: a.Command, Selection: a.selection(""), Patience: patience, Log: log.With("algorithm", a.Info.Name())}
}

// Device is a GPU, or the CPU.
type Device struct {
	// Index is the number by which the operator knows the device.
	Index int
	// Views is the device as each back end that may be used sees it, the preferred one first.
	// There is at least one.
	Views []sdk.Device
	// Threads is the number of CPU threads; 0 means all.
	Threads int
}

// ID returns the id that all the views share.
func (d Device) ID() string { return d.Views[0].ID }

// Label returns what the operator calls the device.
func (d Device) Label() string { return device.Key(d.Index, d.Views[0]) }

func (d Device) equal(other Device) bool {
	return d.Index == other.Index && d.Threads == other.Threads && slices.Equal(d.Views, other.Views)
}

// ViewsFor returns the views whose back end the algorithm has, or an error if there is none.
func (d Device) ViewsFor(algorithm sdk.Info) ([]sdk.Device, error) {
	views := slices.DeleteFunc(slices.Clone(d.Views), func(view sdk.Device) bool {
		return !slices.Contains(algorithm.BackendNames, view.Backend)
	})
	if len(views) == 0 {
		return nil, fmt.Errorf("%s has no %s back end", algorithm.Name(), d.Views[0].Backend)
	}
	return views, nil
}

// Program is an Algorithm in service. The devices that run it share its reference process.
type Program struct {
	Algorithm
	key       string
	reference *verify.Reference
}

// NewProgram starts nothing until a device runs the Program.
func NewProgram(algorithm Algorithm, timing Timing, log hclog.Logger) *Program {
	return &Program{Algorithm: algorithm, key: algorithm.Key(), reference: algorithm.NewReference(timing.Stall, log)}
}

// Timing is how long a rig waits for things.
type Timing struct {
	// Stall is how long a device may open, or hold work, without finishing any or reporting progress.
	// One whose first batch took over half of that is given twice that batch's time.
	Stall time.Duration
	// SlowBatch is the same for the first batch of a device that has never finished one within Stall.
	SlowBatch time.Duration
	// Openings is how many times as long as the opening a first batch may take, up to SlowBatch.
	// The opening's known answer is the only hint that one hash takes seconds.
	Openings int
	// Restart is the pause after a first failure. Each further one triples it.
	Restart time.Duration
	// Stable is how long a plugin must mine for its device's earlier failures to be forgotten.
	Stable time.Duration
	// Probation is how long a replacement must mine before the plugin that it replaces is ended.
	Probation time.Duration
	// Standstill is how long a replacement may keep a device from hashing, whatever progress it reports.
	Standstill time.Duration
	// Drain is how long a stop waits for the last solutions to be reported, checked and answered.
	Drain time.Duration
}

func (t Timing) firstBatchAfter(opening time.Duration) time.Duration {
	return min(time.Duration(t.Openings)*opening, t.SlowBatch)
}

// DefaultTiming replaces a frozen plugin within 20 s, the two that it can take to kill included.
var DefaultTiming = Timing{
	Stall:      15 * time.Second,
	SlowBatch:  time.Minute,
	Openings:   4,
	Restart:    200 * time.Millisecond,
	Stable:     time.Minute,
	Probation:  2 * time.Second,
	Standstill: 5 * time.Minute,
	Drain:      3 * time.Second,
}
