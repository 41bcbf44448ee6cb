package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/logging"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/plugintest/conformance"
)

// pluginTest is one run of "adit plugin test".
type pluginTest struct {
	tuned bool
	// The results are counted by verdict.
	passed, failed, untested int
}

func pluginTestCommand() command {
	var t pluginTest
	section := config.Section{Title: config.TitleWork, Define: func(f *config.Flags, o *config.Options) {
		f.Var(config.Parsed(&o.Backend, sdk.OneOf(device.Backends...)), "backend", "test only this `BACKEND`, and fail if it is absent")
		f.BoolVar(&t.tuned, "tuned", false, "tune first, and test the configuration that tuning picks")
	}}
	return command{
		name: "plugin test", synopsis: "PATH [-a ALGO] [--backend B]",
		summary: "check a plugin against its own reference, with no pool",
		details: `Checks the handshake and known answer of each algorithm in the plugin file, and then each back end that
this machine can run. A failure says what to fix. With --attach in place of PATH, it tests a plugin
that runs under a debugger, and sets no time limits.`,
		Sections: []config.Section{config.Algorithm, section}, TakesArgs: true,
		run: t.run,
	}
}

func (t *pluginTest) run(ctx context.Context, in *invocation) error {
	plugins, err := openTested(ctx, in)
	if err != nil {
		return err
	}
	requests := []catalog.Request{{Name: in.options.Algorithm, Params: in.options.Params}}
	if in.options.Algorithm == "" {
		requests = nil
		for _, name := range plugins.Names() {
			requests = append(requests, catalog.Request{Name: name, Params: in.options.Params})
		}
	}
	choices, err := plugins.Choose(ctx, requests...)
	if err != nil {
		return err
	}
	for _, choice := range choices {
		if err := requireProofOfWork(choice); err != nil {
			return err
		}
		t.try(ctx, in, choice)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	fmt.Fprintf(in.Stdout, "%d passed, %d failed, %d not tested\n", t.passed, t.failed, t.untested)
	switch path := plugins.Plugins[0].Path; {
	case len(choices) == 0:
		return fmt.Errorf("%s offers no algorithm", path)
	case t.failed > 0:
		return fmt.Errorf("%s failed its test", path)
	case t.untested > 0 && in.options.Backend != "":
		return fmt.Errorf("%s could not be tested on %s", path, in.options.Backend)
	}
	return nil
}

func openTested(ctx context.Context, in *invocation) (*catalog.Catalog, error) {
	options := catalog.Options{Attach: in.options.Attach, Log: in.log}
	switch args := in.options.Args; {
	case len(args) == 1 && options.Attach == "":
		return catalog.Open(ctx, options, args[0])
	case len(args) == 0 && options.Attach != "":
		plugins := catalog.Discover(ctx, options)
		return plugins, plugins.Plugins[0].Err
	}
	return nil, sdk.Invalidf("give the PATH of one plugin file, or --attach")
}

func (t *pluginTest) try(ctx context.Context, in *invocation, choice catalog.Choice) {
	fmt.Fprintln(in.Stdout, logging.Clean(fmt.Sprintf("%s, of plugin %s %s", choice.Label(), choice.Plugin.Name, choice.Plugin.Version)))
	trial := conformance.Trial{
		Command:  choice.Plugin.Command,
		Info:     choice.Info,
		Params:   choice.Selection.Params,
		Thorough: true,
		Tune:     t.tuned,
		Backend:  in.options.Backend,
		Log:      in.log,
		Report: func(result conformance.Result) {
			if ctx.Err() == nil {
				fmt.Fprintln(in.Stdout, logging.Clean(t.record(result)))
			}
		},
	}
	if in.options.Attach != "" {
		const atABreakpoint = 24 * time.Hour
		trial.Patience, trial.InterruptLimit = atABreakpoint, atABreakpoint
	}
	trial.Run(ctx)
}

// record counts a result and returns its line.
func (t *pluginTest) record(result conformance.Result) string {
	verdict, count, detail := "ok", &t.passed, result.Note
	if errors.Is(result.Err, conformance.ErrNotTested) {
		verdict, count, detail = "-", &t.untested, result.Err.Error()
	} else if result.Err != nil {
		verdict, count, detail = "FAIL", &t.failed, result.Err.Error()
	}
	*count++
	return strings.TrimRight(fmt.Sprintf("  %-4s  %-12s  %-19s  %s", verdict, result.Subject, result.Check, detail), " ")
}
