package cli

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/state"
)

// summary is what mining with --json prints.
type summary struct {
	totals
	Seconds float64         `json:"seconds"`
	Devices []deviceSummary `json:"devices"`
	Pools   []poolSummary   `json:"pools"`
}

type shares struct {
	Accepted uint64 `json:"accepted"`
	Rejected uint64 `json:"rejected"`
	Stale    uint64 `json:"stale"`
	Invalid  uint64 `json:"invalid"`
}

type totals struct {
	shares
	Hashes uint64  `json:"hashes"`
	Rate   float64 `json:"hashes_per_second"`
}

type deviceSummary struct {
	deviceInUse
	totals
	Restarts int `json:"restarts"`
}

// deviceInUse says what ran where, in a summary or a benchmark.
type deviceInUse struct {
	Algorithm string `json:"algorithm"`
	Backend   string `json:"backend"`
	Device    string `json:"device"`
	ID        string `json:"device_id"`
}

type poolSummary struct {
	URL       string `json:"url"`
	Algorithm string `json:"algorithm"`
	shares
	Reasons map[string]uint64 `json:"reasons,omitempty"`
}

func sharesOf(s state.Shares) shares { return shares{s.Accepted, s.Rejected, s.Stale, s.Invalid} }

func totalsOf(t state.Totals) totals { return totals{sharesOf(t.Shares), t.Hashes, t.AverageRate} }

func (in *invocation) printSummary(snapshot state.Snapshot) error {
	result := summary{totals: totalsOf(snapshot.Totals), Seconds: snapshot.Uptime.Seconds()}
	t := table{{"DEVICE", "NAME", "ALGORITHM", "AVERAGE", "ACCEPTED", "REJECTED", "STALE", "INVALID"}}
	for _, d := range snapshot.Devices {
		result.Devices = append(result.Devices, deviceSummary{deviceInUse{d.Algorithm, d.Backend, d.Name, d.ID}, totalsOf(d.Totals), d.Restarts})
		t.add(device.Label(d.Index, d.Device), d.Name, d.Algorithm, state.FormatRate(d.AverageRate), d.Accepted, d.Rejected, d.Stale, d.Invalid)
	}
	t.add("total", "in "+snapshot.Uptime.Round(time.Second).String(), "", state.FormatRate(snapshot.AverageRate),
		snapshot.Accepted, snapshot.Rejected, snapshot.Stale, snapshot.Invalid)
	for _, p := range snapshot.Pools {
		result.Pools = append(result.Pools, poolSummary{p.URL, p.Algorithm, sharesOf(p.Shares), p.Reasons})
		for _, reason := range slices.Sorted(maps.Keys(p.Reasons)) {
			t.add(fmt.Sprintf("%s did not accept %d: %s", p.URL, p.Reasons[reason], reason))
		}
	}
	return in.print(result, t)
}
