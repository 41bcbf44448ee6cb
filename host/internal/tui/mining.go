package tui

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/state"
)

const (
	// The graphs get what is left after a few lines of the log, up to their full height.
	leastLogLines    = 5
	leastGraphHeight = 3
	maxGraphHeight   = 7
	// The devices of a large rig leave the log its rule and two lines, or a warning would go unseen.
	crowdedLogLines = 3
	// maxPools keeps a long list of fallbacks from filling the screen.
	maxPools = 4
)

// Mining is the scene of a rig at work.
type Mining struct {
	Header
	Log Log
	// Snapshot must return one that is [state.Snapshot.Presentable].
	Snapshot func() state.Snapshot

	// rates holds the graph of each algorithm, since their rates do not add up.
	rates map[string][]float64
	// samples counts the sample times that have passed.
	samples int
}

// Draw implements [Scene].
func (m *Mining) Draw(width, height int) []string {
	snapshot := m.Snapshot()
	totals := map[string]state.Totals{}
	for _, d := range snapshot.Devices {
		sum := totals[d.Algorithm]
		sum.Add(d.Totals)
		totals[d.Algorithm] = sum
	}
	m.record(snapshot.Uptime, totals)

	lines := []string{m.draw(width, "up "+snapshot.Uptime.Truncate(time.Second).String()), "", summary(snapshot, totals), ""}
	tables := append([]string{""}, pools(snapshot.Pools, width)...)
	tables = append(devices(snapshot.Devices, width, height-len(lines)-len(tables)-crowdedLogLines), tables...)
	room := height - len(lines) - len(tables) - leastLogLines
	if graphHeight := min(room/max(len(totals), 1)-1, maxGraphHeight); graphHeight >= leastGraphHeight {
		for _, algorithm := range slices.Sorted(maps.Keys(totals)) {
			lines = append(append(lines, graph(m.rates[algorithm], algorithm, width, graphHeight)...), "")
		}
	}
	return m.Log.fill(append(lines, tables...), width, height)
}

func (m *Mining) record(uptime time.Duration, totals map[string]state.Totals) {
	samples := int(uptime/sampleTime) + 1
	recorded := map[string][]float64{}
	for algorithm, total := range totals {
		rates := m.rates[algorithm]
		if samples > m.samples || rates == nil {
			rates = append(rates[max(len(rates)+1-maxSamples, 0):], total.Rate)
		}
		recorded[algorithm] = rates
	}
	m.rates, m.samples = recorded, samples
}

func summary(snapshot state.Snapshot, totals map[string]state.Totals) string {
	var parts []string
	for _, algorithm := range slices.Sorted(maps.Keys(totals)) {
		parts = append(parts, strong.Render(state.FormatRate(totals[algorithm].Rate))+" "+algorithm)
	}
	shares := []string{
		good.Render(fmt.Sprint(snapshot.Accepted, " accepted")),
		mishaps(snapshot.Rejected, bad, " rejected"), mishaps(snapshot.Stale, warn, " stale"),
	}
	if snapshot.Invalid > 0 {
		shares = append(shares, mishaps(snapshot.Invalid, bad, " invalid"))
	}
	parts = append(parts, strings.Join(shares, gap))
	if watts, _ := snapshot.Power(); watts != nil {
		parts = append(parts, state.FormatReading(watts, "W"))
	}
	if len(totals) == 1 {
		parts = append(parts, faint.Render("average "+state.FormatRate(snapshot.AverageRate)))
	}
	return strings.Join(parts, gap+gap)
}

var deviceColumns = []column{
	{title: "DEVICE"},
	{title: "NAME", elastic: true, spare: 4},
	{title: "ALGORITHM", spare: 6},
	{title: "STATUS"},
	{title: "RATE", right: true},
	{title: "A/R/S/I", right: true, spare: 1},
	{title: "TEMP", right: true},
	{title: "FAN", right: true, spare: 5},
	{title: "POWER", right: true, spare: 2},
	{title: "EFFICIENCY", right: true, spare: 3},
}

// devices keeps to a height by leaving out the notes, and then devices that mine.
func devices(all []state.Device, width, height int) []string {
	lines := annotate(deviceTable(all, width, func(d state.Device) string { return status(d.Status) }), func(row int) string {
		if progress := all[row].Progress; progress.UnderWay() {
			return progressBar(progress.Fraction()) + gap + progress.Step
		}
		return remark(all[row].Reason)
	})
	if len(lines) <= height {
		return lines
	}
	shown := all
	if 1+len(all) > height {
		shown = mostTelling(all, max(height-2, 1))
	}
	return andMore(deviceTable(shown, width, statusWithProgress), len(all)-len(shown))
}

// mostTelling returns so many devices in their order, with as few as can be that simply mine.
func mostTelling(all []state.Device, count int) []state.Device {
	kept := slices.Clone(all)
	for i := len(kept) - 1; i >= 0 && len(kept) > count; i-- {
		if kept[i].Status == state.Mining {
			kept = slices.Delete(kept, i, i+1)
		}
	}
	return kept[:min(count, len(kept))]
}

func deviceTable(all []state.Device, width int, statusOf func(state.Device) string) []string {
	var rows [][]string
	for _, d := range all {
		r := d.Readings
		rows = append(rows, []string{
			device.Label(d.Index, d.Device), d.Name, d.Algorithm, statusOf(d), strong.Render(state.FormatRate(d.Rate)), shares(d.Shares),
			state.FormatReading(r.Celsius, "°C"), state.FormatReading(r.FanPercent, "%"), state.FormatReading(r.Watts, "W"), state.FormatEfficiency(d.HashesPerJoule()),
		})
	}
	return table(deviceColumns, rows, width)
}

func statusWithProgress(d state.Device) string {
	if !d.Progress.UnderWay() {
		return status(d.Status)
	}
	return status(d.Status) + percent(d.Progress.Fraction())
}

func status(s state.Status) string {
	switch s {
	case state.Mining:
		return good.Render(string(s))
	case state.Refused, state.Restarting, state.SetAside:
		return bad.Render(string(s))
	}
	return warn.Render(string(s))
}

func shares(s state.Shares) string {
	return strings.Join([]string{fmt.Sprint(s.Accepted), mishaps(s.Rejected, bad, ""), mishaps(s.Stale, warn, ""), mishaps(s.Invalid, bad, "")}, faint.Render("/"))
}

var poolColumns = []column{
	{title: "POOL"},
	{title: "LOGIN", elastic: true, spare: 2},
	{title: "STATE"},
	{title: "DIFFICULTY", right: true, spare: 1},
	{title: "A/R/S/I", right: true, spare: 4},
	{title: "LATENCY", right: true, spare: 3},
}

func pools(all []state.Pool, width int) []string {
	var shown []state.Pool
	var rows [][]string
	for i, p := range all {
		if i >= maxPools && !p.Active {
			continue
		}
		difficulty, latency := state.Unknown, state.Unknown
		if p.Jobs > 0 {
			difficulty = formatDifficulty(p.Difficulty)
		}
		if p.Latency > 0 {
			latency = fmt.Sprintf("%.1f ms", 1e3*p.Latency.Seconds())
		}
		shown, rows = append(shown, p), append(rows, []string{p.URL, p.User, poolState(p.State()), difficulty, shares(p.Shares), latency})
	}
	lines := annotate(table(poolColumns, rows, width), func(row int) string {
		if shown[row].State() != state.PoolDown {
			return ""
		}
		return remark(shown[row].LastFailure)
	})
	return andMore(lines, len(all)-len(shown))
}

// andMore ends a table by saying how many rows it leaves out, if any.
func andMore(table []string, hidden int) []string {
	if hidden == 0 {
		return table
	}
	return append(table, faint.Render(fmt.Sprintf("and %d more", hidden)))
}

// formatDifficulty suits both a pool's 0.001 and a node's 14 trillion.
func formatDifficulty(difficulty float64) string {
	if difficulty >= 1e4 {
		return humanize.SIWithDigits(difficulty, 2, "")
	}
	return strconv.FormatFloat(difficulty, 'g', 4, 64)
}

func poolState(s state.PoolState) string {
	switch s {
	case state.PoolActive, state.PoolAlive:
		return good.Render(string(s))
	case state.PoolDown:
		return bad.Render(string(s))
	}
	return faint.Render(string(s))
}

// annotate puts a note, if there is one, under each row of a table.
func annotate(table []string, note func(row int) string) []string {
	lines := []string{table[0]}
	for row, line := range table[1:] {
		lines = append(lines, line)
		if text := note(row); text != "" {
			lines = append(lines, faint.Render("  └ ")+text)
		}
	}
	return lines
}

func remark(text string) string {
	if text == "" {
		return ""
	}
	return warn.Render(text)
}
