package state

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/adit-miner/adit/host/internal/logging"
)

// This file is what the views have in common.

// Presentable returns a copy that is fit to show. It has no control character and no number that
// JSON lacks, and whatever could repeat a password has been through mask.
func (s Snapshot) Presentable(mask func(string) string) Snapshot {
	edit := func(change func(string) string, texts ...*string) {
		for _, text := range texts {
			*text = change(*text)
		}
	}
	free := func(text string) string { return logging.Clean(mask(text)) }
	s.Devices, s.Pools = slices.Clone(s.Devices), slices.Clone(s.Pools)
	s.AcceptedDifficulty = finite(s.AcceptedDifficulty)
	for i := range s.Devices {
		d := &s.Devices[i]
		edit(logging.Clean, &d.Name, &d.Backend, &d.Algorithm, &d.Plugin, &d.PluginVersion, &d.Progress.Step, &d.PCIAddress)
		edit(free, &d.Reason, &d.LastFailure)
		d.AcceptedDifficulty = finite(d.AcceptedDifficulty)
	}
	for i := range s.Pools {
		p := &s.Pools[i]
		edit(logging.Clean, &p.URL, &p.Algorithm)
		edit(free, &p.User, &p.LastFailure, &p.JobID)
		p.Difficulty, p.AcceptedDifficulty = finite(p.Difficulty), finite(p.AcceptedDifficulty)
		reasons := map[string]uint64{}
		for reason, count := range p.Reasons {
			reasons[free(reason)] += count
		}
		p.Reasons = reasons
	}
	return s
}

func finite(number float64) float64 {
	if math.IsNaN(number) {
		return 0
	}
	return min(number, math.MaxFloat64)
}

// Power returns the watts and the hashes per joule of the devices whose power is known, or nils.
func (s Snapshot) Power() (watts, hashesPerJoule *float64) {
	var metered Device
	var sum float64
	for _, d := range s.Devices {
		if d.Readings.Watts != nil {
			sum += *d.Readings.Watts
			metered.Rate += d.Rate
			metered.Readings.Watts = &sum
		}
	}
	return metered.Readings.Watts, metered.HashesPerJoule()
}

// Health reports whether a device is hashing, is on its way to it, or waits on purpose. Either way
// it says why.
func (s Snapshot) Health() (reason string, healthy bool) {
	if slices.ContainsFunc(s.Devices, func(d Device) bool { return d.Rate > 0 && d.Pool >= 0 && d.Status != Paused }) {
		return string(Mining), true
	}
	for _, d := range s.Devices {
		if d.Status == Starting || d.Status == Preparing || d.Status == Paused {
			return string(d.Status), true
		}
	}
	if !slices.ContainsFunc(s.Pools, func(p Pool) bool { return p.Alive }) {
		return "no pool is alive", false
	}
	return "no device is hashing", false
}

// Bus returns the number of the device's PCI bus, or false if it has none.
func (d Device) Bus() (int, bool) {
	parts := strings.Split(d.PCIAddress, ":")
	if len(parts) != 3 {
		return 0, false
	}
	bus, err := strconv.ParseUint(parts[1], 16, 8)
	return int(bus), err == nil
}

// UnderWay reports whether there is a step that has not reached its end.
func (p Progress) UnderWay() bool { return p.Step != "" && p.Done < p.Total }

// Fraction returns how much of the step is done, from 0 to 1.
func (p Progress) Fraction() float64 { return min(float64(p.Done)/float64(max(p.Total, 1)), 1) }

// PoolState is a word for how a pool is.
type PoolState string

// The states of a pool.
const (
	PoolActive PoolState = "active"
	// PoolAlive is connected, but not mined.
	PoolAlive      PoolState = "alive"
	PoolConnecting PoolState = "connecting"
	// PoolDown lasts from a failure to the next job, through the attempts to connect.
	PoolDown PoolState = "down"
	// PoolStandby is a fallback that is not needed.
	PoolStandby PoolState = "standby"
)

// State sums up the pool's connection.
func (p Pool) State() PoolState {
	switch {
	case p.Active:
		return PoolActive
	case p.Alive:
		return PoolAlive
	case p.LastFailure != "":
		return PoolDown
	case p.Connecting:
		return PoolConnecting
	}
	return PoolStandby
}

// Unknown stands in a table for a value that is not known.
const Unknown = "-"

// FormatRate writes hashes a second as in "4.52 MH/s".
func FormatRate(hashesPerSecond float64) string { return formatSI(hashesPerSecond, "H/s") }

// FormatEfficiency writes hashes per joule as in "9.80 kH/J".
func FormatEfficiency(hashesPerJoule *float64) string {
	if hashesPerJoule == nil {
		return Unknown
	}
	return formatSI(*hashesPerJoule, "H/J")
}

// FormatReading writes a sensor's value as in "64 °C".
func FormatReading(value *float64, unit string) string {
	if value == nil {
		return Unknown
	}
	return fmt.Sprintf("%.0f %s", *value, unit)
}

func formatSI(value float64, unit string) string {
	scaled, prefix := value, ""
	if value >= 1 {
		scaled, prefix = humanize.ComputeSI(value)
	}
	return fmt.Sprintf("%.2f %s%s", scaled, prefix, unit)
}
