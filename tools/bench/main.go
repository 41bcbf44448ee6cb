//go:build bench && linux

// Command bench measures the adit that lies beside it, as a user would run it, and prints Markdown
// tables. `make bench` builds both; docs/development.md describes the tables.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

const (
	cuda   = "cuda"
	opencl = "opencl"
	cpu    = "cpu"
)

type options struct {
	backends  []string
	run, skip pattern
	list      bool
	cacheDir  string
	timeout   time.Duration

	rateSeconds, miningSeconds, searchSeconds float64
}

// pattern is a flag's regular expression, which is nil unless the flag is given.
type pattern struct{ *regexp.Regexp }

func (p *pattern) set(text string) (err error) {
	p.Regexp, err = regexp.Compile(text)
	return err
}

func (o options) picks(name string) bool {
	return (o.run.Regexp == nil || o.run.MatchString(name)) && (o.skip.Regexp == nil || !o.skip.MatchString(name))
}

func parseOptions(args []string) (o options, err error) {
	flags := pflag.NewFlagSet("bench", pflag.ContinueOnError)
	flags.StringSliceVar(&o.backends, "backend", nil, "the back ends to measure: `cuda,opencl,cpu` (default: those of this machine's hardware)")
	flags.Func("run", "measure only the rows whose names match `REGEXP`", o.run.set)
	flags.Func("skip", "leave out the rows whose names match `REGEXP`", o.skip.set)
	flags.BoolVar(&o.list, "list", false, "print the names of the rows, and measure nothing")
	flags.Float64Var(&o.rateSeconds, "seconds", 10, "`SECONDS` of hashing for a rate")
	flags.Float64Var(&o.miningSeconds, "mining-seconds", 5, "`SECONDS` of hashing on a pool")
	flags.Float64Var(&o.searchSeconds, "search-seconds", 2, "most `SECONDS` of hashing in a long search")
	flags.DurationVar(&o.timeout, "timeout", 10*time.Minute, "the `TIME` that a row may take beyond those seconds")
	flags.StringVar(&o.cacheDir, "cache-dir", "", "keep tuning and kernels in `FOLDER` for another run (default: start with none)")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected %q: rows are picked with --run", flags.Arg(0))
	case !(min(o.rateSeconds, o.miningSeconds, o.searchSeconds) > 0):
		return o, errors.New("seconds must be above 0")
	case slices.ContainsFunc(o.backends, func(b string) bool { return b != cuda && b != opencl && b != cpu }):
		return o, errors.New("--backend takes cuda, opencl and cpu")
	}
	return o, nil
}

// suite is one run of the program.
type suite struct {
	options
	// home holds adit and its plugins, and scratch is deleted at the end.
	home, scratch string
	// rates holds the outcome of each rate's first measurement, by the row's name.
	rates map[string]measuredRate
}

func main() {
	o, err := parseOptions(os.Args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		return
	}
	status := 2
	if err == nil {
		status, err = 1, run(o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(status)
	}
}

func run(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	s := &suite{options: o, home: filepath.Dir(executable), rates: map[string]measuredRate{}}
	if s.scratch, err = os.MkdirTemp("", "adit-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.scratch)
	if s.cacheDir == "" {
		s.cacheDir = filepath.Join(s.scratch, "cache")
	}
	if len(s.backends) == 0 {
		if s.backends, err = s.presentBackends(ctx); err != nil {
			return err
		}
	}
	return s.report(ctx, os.Stdout, s.tables())
}

func (s *suite) tables() (tables []table) {
	for _, backend := range s.backends {
		tables = append(tables, s.rateTable(backend), s.miningTable(backend), s.searchTable(backend))
	}
	return append(tables, s.hashTable(), s.deviceTable(), s.pluginTable())
}

// presentBackends leaves out GPUs that are emulated on the processor.
func (s *suite) presentBackends(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	var devices []struct {
		Kind     string
		Backends []string
	}
	if _, err := s.decode(ctx, &devices, "devices"); err != nil {
		return nil, err
	}
	var backends []string
	for _, device := range devices {
		for _, backend := range device.Backends {
			if device.Kind != "emulated" && !slices.Contains(backends, backend) {
				backends = append(backends, backend)
			}
		}
	}
	return backends, nil
}
