//go:build bench && linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	shortRange = 100
	// These are the most nonces of a long search, and of one that prints a sixteenth of them.
	longestRange, longestEasyRange = 1 << 32, 1 << 24
)

var (
	easyTarget = "0" + strings.Repeat("f", 63)
	// hardTarget lets one hash in 2^32 win.
	hardTarget = strings.Repeat("f", 56)
)

var commandColumns = []string{"Input count", "Lines out", "Wall time", "CPU time", "Host memory", "Plugins' memory"}

type lineCounter int

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

// timeCommand returns the cells of commandColumns.
func (s *suite) timeCommand(ctx context.Context, inputs uint64, args ...string) ([]any, error) {
	var lines lineCounter
	e, err := s.execute(ctx, &lines, args...)
	if err != nil {
		return nil, err
	}
	host, plugins := peakMemory(e.samples)
	return []any{inputs, lines, e.wall, e.cpu, host, plugins}, nil
}

// timeWorkload first sees that an ethash cache is on disk, as the rows use more than adit keeps.
func (s *suite) timeWorkload(ctx context.Context, w workload, inputs uint64, args ...string) ([]any, error) {
	if w.ethash {
		if _, err := s.execute(ctx, io.Discard, hashArgs(w, 1)...); err != nil {
			return nil, err
		}
	}
	return s.timeCommand(ctx, inputs, args...)
}

func (s *suite) searchTable(backend string) table {
	t := table{name: "search/" + backend, columns: commandColumns}
	for _, w := range workloadsOn(backend) {
		if w.stage {
			continue
		}
		header := strings.Repeat("5a", 80)
		if w.ethash {
			header = strings.Repeat("5a", 32)
		}
		add := func(name, target string, most uint64) {
			t.rows = append(t.rows, row{w.String() + "/" + name, func(ctx context.Context) ([]any, error) {
				count := most
				if most > shortRange {
					bench := s.rate(ctx, w, backend, variant{})
					if bench.err != nil {
						return nil, bench.err
					}
					count = rangeFor(bench.rate, s.searchSeconds, most)
				}
				args := append([]string{"search"}, w.argsOn(backend)...)
				return s.timeWorkload(ctx, w, count, append(args, "--target", target, "--count", strconv.FormatUint(count, 10), header)...)
			}})
		}
		add("short", easyTarget, shortRange)
		add("long", hardTarget, longestRange)
		add("easy", easyTarget, longestEasyRange)
	}
	return t
}

// rangeFor returns the nonces that take so many seconds, within a short range and the most.
func rangeFor(r rate, seconds float64, most uint64) uint64 {
	return uint64(max(min(math.Round(float64(r)*seconds), float64(most)), shortRange))
}

func (s *suite) hashTable() table {
	t := table{name: "hash", columns: commandColumns}
	for _, w := range workloadsOn(s.backends...) {
		if w.stage {
			continue
		}
		add := func(name string, count int) {
			t.rows = append(t.rows, row{w.String() + "/" + name, func(ctx context.Context) ([]any, error) {
				return s.timeWorkload(ctx, w, uint64(count), hashArgs(w, count)...)
			}})
		}
		add("one", 1)
		add("many", cmp.Or(w.inputs, 10000))
	}
	return t
}

func hashArgs(w workload, count int) []string {
	digits := 160
	if w.ethash {
		digits = 80
	}
	inputs := make([]string, count)
	for i := range inputs {
		inputs[i] = fmt.Sprintf("%0*x", digits, i)
	}
	return slices.Concat([]string{"hash"}, w.args(), inputs)
}
