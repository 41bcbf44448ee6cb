//go:build bench && linux

package main

import (
	"context"
	"fmt"
	"strings"
)

// variant is a condition under which a rate is measured. The zero value is the ordinary one.
type variant struct {
	suffix string
	args   []string
	// mayNotFit makes a result of a refusal for lack of memory.
	mayNotFit bool
}

func variantsOf(w workload, backend string) []variant {
	variants := []variant{{}}
	switch {
	case backend != cpu && w.usesMemory:
		variants = append(variants, variant{"/4GiB", []string{"--param", "memory-limit=4096"}, true})
	case backend == cpu && !w.stage:
		variants = append(variants, variant{suffix: "/all-threads", args: []string{"--threads", "0"}})
	}
	if backend == cpu && !w.scaffold {
		variants = append(variants, variant{suffix: "/avx2", args: []string{"--param", "simd=avx2"}})
	}
	return variants
}

func (s *suite) rateTable(backend string) table {
	t := table{name: "rates/" + backend, columns: []string{"Hash rate ", "Watts", "Start and exit", "Host memory", "Plugins' memory"}}
	for _, w := range workloadsOn(backend) {
		for _, v := range variantsOf(w, backend) {
			t.rows = append(t.rows, row{w.String() + v.suffix, func(ctx context.Context) ([]any, error) {
				switch m := s.rate(ctx, w, backend, v); {
				case m.err == nil:
					return m.cells(), nil
				case v.mayNotFit && strings.Contains(m.err.Error(), "out of memory"):
					return []any{"refused: " + m.err.Error()}, nil
				default:
					return nil, m.err
				}
			}})
		}
	}
	return t
}

// measuredRate is what `adit bench` gave for all the devices of a back end together.
type measuredRate struct {
	execution
	rate    rate
	watts   float64
	hashing seconds
	err     error
}

func (m measuredRate) cells() []any {
	watts := unknown
	if m.watts > 0 {
		watts = fmt.Sprintf("%.0f", m.watts)
	}
	host, plugins := peakMemory(m.samples)
	return []any{m.rate, watts, m.wall - m.hashing, host, plugins}
}

// rate measures a rate once in a run, which also leaves the algorithm tuned.
func (s *suite) rate(ctx context.Context, w workload, backend string, v variant) measuredRate {
	name := backend + "/" + w.String() + v.suffix
	m, measured := s.rates[name]
	if measured {
		return m
	}
	var devices []struct {
		Rate    rate `json:"hashes_per_second"`
		Seconds seconds
		Watts   float64
	}
	args := append([]string{"bench", "--time-limit", number(s.rateSeconds)}, w.argsOn(backend)...)
	m.execution, m.err = s.decode(ctx, &devices, append(args, v.args...)...)
	for _, device := range devices {
		m.rate, m.watts, m.hashing = m.rate+device.Rate, m.watts+device.Watts, max(m.hashing, device.Seconds)
	}
	s.rates[name] = m
	return m
}
