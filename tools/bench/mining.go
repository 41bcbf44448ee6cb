//go:build bench && linux

package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"
)

const (
	sharesPerSecond = 10
	// leastHashesPerShare keeps the reference from competing with a very slow device.
	leastHashesPerShare = 256
	// easyOdds is the number of hashes for each winner under the easy target.
	easyOdds = 16
	// settling is the part of the time on a pool that is left out of the load.
	settling = 0.2
)

// scenario is how a pool behaves.
type scenario struct {
	name          string
	blockInterval float64
	easy          bool
}

var (
	ordinary   = scenario{name: "ordinary", blockInterval: 20}
	fastBlocks = scenario{name: "fast-blocks", blockInterval: 0.1}
	easy       = scenario{name: "easy", blockInterval: 20, easy: true}
)

var miningColumns = []string{
	"Hash rate ", "Of bench", "CPU: all", "Host", "Devices", "Checker", "Host memory", "Plugins' memory",
	"Switch: median, longest", "Accepted", "Stale", "Rejected", "Invalid",
}

func (s *suite) miningTable(backend string) table {
	t := table{name: "mining/" + backend, columns: miningColumns}
	for _, w := range workloadsOn(backend) {
		if w.stage {
			continue
		}
		for _, c := range []scenario{ordinary, fastBlocks, easy} {
			t.rows = append(t.rows, row{w.String() + "/" + c.name, func(ctx context.Context) ([]any, error) {
				bench := s.rate(ctx, w, backend, variant{})
				if bench.err != nil {
					return nil, bench.err
				}
				hashesPerShare := max(float64(bench.rate)/sharesPerSecond, leastHashesPerShare)
				if c.easy {
					hashesPerShare = easyOdds
				}
				return s.mine(ctx, bench.rate, w.miningSeconds(backend, s.miningSeconds), c.poolArgs(w, hashesPerShare), w.minerArgs(backend))
			}})
		}
	}
	return t
}

func (c scenario) poolArgs(w workload, hashesPerShare float64) []string {
	return append(w.poolArgs(), "--block-interval", number(c.blockInterval), "--difficulty", number(w.difficulty(hashesPerShare)))
}

// mine returns the cells of miningColumns, for a miner that should reach the rate `full`.
func (s *suite) mine(ctx context.Context, full rate, duration float64, poolArgs, minerArgs []string) ([]any, error) {
	url, stopPool, err := s.startPool(ctx, poolArgs)
	if err != nil {
		return nil, fmt.Errorf("the pool: %w", err)
	}
	defer stopPool()
	var summary struct {
		Accepted, Stale, Rejected, Invalid int
		Rate                               rate `json:"hashes_per_second"`
		Seconds                            float64
		Devices                            []struct{ Restarts int }
	}
	e, err := s.decode(ctx, &summary, append(minerArgs, "-o", url, "-u", "bench", "--debug", "--time-limit", number(duration))...)
	if err != nil {
		return nil, err
	}

	cells := []any{summary.Rate, ratio(summary.Rate / full)}
	// The summary's clock starts as the miner connects.
	started := firstLine(e.log, "connecting").Time
	after := func(seconds float64) time.Time { return started.Add(time.Duration(seconds * float64(time.Second))) }
	from, until := after(summary.Seconds-(1-settling)*duration), after(summary.Seconds-0.01)
	if l, known := loadBetween(e.samples, from, until, firstLine(e.log, "started the process that checks solutions").Pid); known {
		cells = append(cells, l.host+l.devices+l.checker, l.host, l.devices, l.checker)
	} else {
		cells = append(cells, unknown, unknown, unknown, unknown)
	}
	host, plugins := peakMemory(e.samples)
	cells = append(cells, host, plugins, switchTimes(e.log, from), summary.Accepted, summary.Stale, summary.Rejected, summary.Invalid)

	if summary.Rejected+summary.Invalid > 0 {
		err = errors.New("wrong shares")
	}
	for _, device := range summary.Devices {
		if device.Restarts > 0 {
			err = errors.New("a plugin was restarted")
		}
	}
	return cells, err
}

// startPool runs `adit pool` on a free port of loopback.
func (s *suite) startPool(ctx context.Context, args []string) (url string, stop func(), err error) {
	cmd := s.command(ctx, append([]string{"pool", "--listen", "127.0.0.1:0"}, args...)...)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", nil, err
	}
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	var log []logLine
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		log = append(log, parseLog(lines.Bytes())...)
		if url = firstLine(log, "the built-in pool is listening").URL; url != "" {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return url, stop, nil
		}
	}
	stop()
	return "", nil, cmp.Or(context.Cause(ctx), firstError(log), errors.New("it ended without listening"))
}

func firstLine(log []logLine, message string) logLine {
	if i := slices.IndexFunc(log, func(line logLine) bool { return line.Message == message }); i >= 0 {
		return log[i]
	}
	return logLine{}
}

// switchTimes gives the median and the longest time from a new block until every device has
// finished its last batch of the old one.
func switchTimes(log []logLine, from time.Time) string {
	byJob := map[string]time.Duration{}
	for _, line := range log {
		if after, err := time.ParseDuration(line.After); err == nil && line.Message == "left the old block" && !line.Time.Before(from) {
			byJob[line.Job] = max(byJob[line.Job], after)
		}
	}
	times := slices.Sorted(maps.Values(byJob))
	if len(times) == 0 {
		return unknown
	}
	return fmt.Sprintf("%.0f, %.0f ms", 1000*times[len(times)/2].Seconds(), 1000*times[len(times)-1].Seconds())
}
