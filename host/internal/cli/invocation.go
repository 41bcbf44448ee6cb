package cli

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/logging"
	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/sdk"
)

// invocation is one run of a command.
type invocation struct {
	Program
	// options are as they were at the start, and load reads them again.
	options *config.Options
	load    func() (*config.Options, error)
	log     *logging.Log

	// roster holds the plugins that a plan mines with.
	roster catalog.Roster
	// warned holds the warnings given, which a reload or a further algorithm would repeat.
	warned sync.Map
	// inventory is kept for the whole run, so that an index never comes to mean another card.
	inventory device.Inventory
	listed    []string
	// isHashing is set once there is a rig, whose sources are made before it.
	isHashing func() bool
}

func (p Program) invoke(c command, args []string, options *config.Options) (*invocation, error) {
	log, err := logging.New(p.Stderr, logging.Options{
		Level:   logLevel(options.Log),
		JSON:    options.Log.Format == "json",
		NoColor: options.Log.NoColor,
		File:    options.Log.File,
	})
	if err != nil {
		return nil, err
	}
	in := &invocation{Program: p, options: options, log: log}
	in.load = func() (*config.Options, error) { return config.Load(c.Command, args) }
	in.heed(options)
	return in, nil
}

func logLevel(settings config.Log) hclog.Level {
	switch {
	case settings.Debug:
		return hclog.Debug
	case settings.Quiet:
		return hclog.Warn
	}
	return hclog.Info
}

// heed hides the options' passwords from the log, and logs their warnings.
func (in *invocation) heed(options *config.Options) {
	in.log.Hide(options.API.Token)
	for _, pool := range options.Pools {
		in.log.Hide(pool.Source.Password)
	}
	for _, warning := range options.Warnings {
		in.warnOnce(warning)
	}
}

func (in *invocation) warnOnce(message string) {
	if _, again := in.warned.LoadOrStore(message, true); !again {
		in.log.Warn(message)
	}
}

// discover probes the plugin folders, and leaves it to the caller to report broken files.
func (in *invocation) discover(ctx context.Context, options *config.Options, wanted ...string) (*catalog.Catalog, error) {
	dirs, err := catalog.SearchPath(options.PluginDirs)
	if err != nil {
		return nil, err
	}
	if err := catalog.CheckCache(options.CacheDir); err != nil {
		in.warnOnce("nothing can be cached, so every start will be slow; --cache-dir names another folder")
		in.log.Debug("the cache folder is not writable", "error", err)
	}
	plugins := catalog.Discover(ctx, catalog.Options{Dirs: dirs, CacheDir: options.CacheDir, Attach: options.Attach, Log: in.log}, wanted...)
	if options.Attach != "" && plugins.Plugins[0].Err != nil {
		return nil, fmt.Errorf("--attach: %w", plugins.Plugins[0].Err)
	}
	return plugins, ctx.Err()
}

// plugins returns a catalog with at least one algorithm, and warns of the files that it skips.
func (in *invocation) plugins(ctx context.Context, options *config.Options, wanted ...string) (*catalog.Catalog, error) {
	plugins, err := in.discover(ctx, options, wanted...)
	if err != nil {
		return nil, err
	}
	for _, plugin := range plugins.Plugins {
		if plugin.Err != nil {
			in.warnOnce("skipping " + plugin.Path + ": " + plugin.Err.Error())
		}
	}
	return plugins, plugins.RequireAlgorithms()
}

// algorithm resolves -a for a command that works on one algorithm.
func (in *invocation) algorithm(ctx context.Context) (*catalog.Catalog, catalog.Choice, error) {
	if in.options.Algorithm == "" {
		return nil, catalog.Choice{}, sdk.Invalidf("no algorithm: give one with -a; 'adit plugin list' shows them")
	}
	plugins, err := in.plugins(ctx, in.options, in.options.Algorithm)
	if err != nil {
		return nil, catalog.Choice{}, err
	}
	choices, err := plugins.Choose(ctx, catalog.Request{Name: in.options.Algorithm, Params: in.options.Params})
	if err != nil {
		return nil, catalog.Choice{}, err
	}
	return plugins, choices[0], nil
}

// requireProofOfWork refuses parameters that are only for bench and hash.
func requireProofOfWork(choice catalog.Choice) error {
	if choice.BenchmarkWeight != 0 {
		return sdk.Invalidf("with these parameters %s is a benchmark and no proof of work; only 'adit bench' and 'adit hash' take them", choice.Name())
	}
	return nil
}

// devices lists what the requests need, through the chosen algorithms' plugins where it can.
func (in *invocation) devices(ctx context.Context, plugins *catalog.Catalog, choices []catalog.Choice, requests ...device.Request) (device.Inventory, error) {
	backends := device.BackendsFor(requests...)
	if slices.ContainsFunc(backends, func(backend string) bool { return !slices.Contains(in.listed, backend) }) {
		var preferred []catalog.Algorithm
		for _, choice := range choices {
			preferred = append(preferred, choice.Algorithm)
		}
		in.listed, in.inventory = backends, device.List(ctx, func(ctx context.Context, backend string) ([]sdk.Device, error) {
			return plugins.Devices(ctx, backend, preferred...)
		}, backends)
	}
	return in.inventory, ctx.Err()
}

// deviceRequest is --backend and -d, for a command without pools.
func (in *invocation) deviceRequest() device.Request {
	return device.Request{Backend: in.options.Backend, Selector: in.options.Devices}
}

func rigAlgorithm(choice catalog.Choice) rig.Algorithm {
	return rig.Algorithm{
		Info:     choice.Info,
		Command:  choice.Plugin.Command,
		Plugin:   choice.Plugin.Name,
		Version:  choice.Plugin.Version,
		Params:   choice.Selection.Params,
		CacheDir: choice.Selection.CacheDir,
	}
}

func rigDevice(d device.Device, options *config.Options) rig.Device {
	made := rig.Device{Index: d.Index, Views: d.Views}
	if d.Preferred().Kind == sdk.Processor {
		made.Threads = options.Threads
	}
	return made
}
