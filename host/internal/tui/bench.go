package tui

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/adit-miner/adit/host/internal/logging"
	"github.com/adit-miner/adit/host/internal/state"
)

// Bench is the scene of a benchmark: a table of all its measurements, which fills as they are made.
// It is safe for concurrent use.
type Bench struct {
	Header
	Log Log
	// Length is the time that a measurement takes once its device hashes.
	Length time.Duration

	mu           sync.Mutex
	measurements []*Measurement
}

// Measurement is a row of a [Bench].
type Measurement struct {
	bench                   *Bench
	algorithm, device, name string
	latest                  state.Device
	begun, ended, failed    bool
}

// Add appends a measurement that has not begun.
func (b *Bench) Add(algorithm, device, name string) *Measurement {
	m := &Measurement{bench: b, algorithm: logging.Clean(algorithm), device: logging.Clean(device), name: logging.Clean(name)}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.measurements = append(b.measurements, m)
	return m
}

// Observe shows how far the measurement has come.
func (m *Measurement) Observe(d state.Device) {
	m.bench.mu.Lock()
	defer m.bench.mu.Unlock()
	m.latest, m.begun = d, true
}

// End shows the result.
func (m *Measurement) End(d state.Device, err error) {
	m.bench.mu.Lock()
	defer m.bench.mu.Unlock()
	m.latest, m.ended, m.failed = d, true, err != nil
}

var benchColumns = []column{
	{title: "ALGORITHM"},
	{title: "DEVICE"},
	{title: "NAME", elastic: true, spare: 3},
	{title: "RATE", right: true},
	{title: "POWER", right: true, spare: 2},
	{title: "EFFICIENCY", right: true, spare: 1},
	// The title is as wide as a bar and its step, so that the columns stay put.
	{title: fmt.Sprintf("%-*s", barWidth+len(" 100%  measuring"), "PROGRESS")},
}

// Draw implements [Scene].
func (b *Bench) Draw(width, height int) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	var rows [][]string
	ended := 0
	for _, m := range b.measurements {
		rate, watts, perJoule := "", "", ""
		if d := m.latest; d.Rate > 0 && !m.failed {
			rate, watts, perJoule = strong.Render(state.FormatRate(d.Rate)), state.FormatReading(d.Readings.Watts, "W"), state.FormatEfficiency(d.HashesPerJoule())
		}
		rows = append(rows, []string{m.algorithm, m.device, m.name, rate, watts, perJoule, m.progress()})
		if m.ended {
			ended++
		}
	}
	lines := table(benchColumns, rows, width)
	// A table that is too long scrolls, to keep the measurements under way in sight.
	room := max(height-3-leastLogLines, 1)
	first := max(min(ended-room/2, len(rows)-room), 0)
	top := []string{b.draw(width, fmt.Sprintf("%d of %d measured", ended, len(rows))), "", lines[0]}
	return b.Log.fill(slices.Concat(top, lines[1+first:min(1+first+room, len(lines))]), width, height)
}

func (m *Measurement) progress() string {
	switch d := m.latest; {
	case m.failed:
		return bad.Render("failed")
	case m.ended:
		return good.Render("done")
	case !m.begun:
		return faint.Render("waiting")
	case d.Measured.Hashes > 0:
		return progressBar(min(d.Measured.Duration.Seconds()/m.bench.Length.Seconds(), 1)) + gap + "measuring"
	case d.Progress.UnderWay():
		return progressBar(d.Progress.Fraction()) + gap + logging.Clean(d.Progress.Step)
	default:
		return status(d.Status)
	}
}
