// Package catalog finds the installed plugins and the algorithms that they offer.
package catalog

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

// Options says where to look.
type Options struct {
	// Dirs are searched in order; see [SearchPath].
	Dirs []string
	// CacheDir holds the probes' results and a folder for each plugin. It may be empty.
	CacheDir string
	// Attach is the address of a plugin that runs under a debugger, which comes first. It may be empty.
	Attach string
	// ProbeTimeout is how long a file has to describe itself. 0 means five seconds.
	ProbeTimeout time.Duration
	Log          hclog.Logger
}

// Catalog is what one search of the plugin folders found. It does not change.
type Catalog struct {
	options Options
	// Plugins are in search order, broken ones included.
	Plugins []*Plugin
}

// Plugin is a file that is named as a plugin.
type Plugin struct {
	Path string
	// Command serves the plugin.
	Command client.Command
	// Description is empty if Err says why the file cannot be used.
	client.Description
	Err error
	// stamp is the file's as it was probed.
	stamp string
}

// Algorithm is an algorithm as one plugin offers it.
type Algorithm struct {
	sdk.Info
	Plugin *Plugin
}

// Discover probes every plugin file at once. A file that fails is listed with its error.
//
// Once the wanted algorithms, if any are named, have been found, two kinds of file get only a
// moment more: those later in the search order, and those that have hung before.
func Discover(ctx context.Context, options Options, wanted ...string) *Catalog {
	c := &Catalog{options: options}
	c.attach(ctx)
	awaited := &Catalog{Plugins: slices.Clone(c.Plugins)}
	found := func() bool {
		return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(typed string) bool {
			_, offered := awaited.Offering(algorithmName(typed))
			return !offered
		})
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	paths := c.pluginFiles()
	probed, ended := map[*Plugin]chan struct{}{}, make(chan struct{}, len(paths))
	for _, path := range paths {
		plugin, done := &Plugin{Path: path}, make(chan struct{})
		c.Plugins, probed[plugin] = append(c.Plugins, plugin), done
		go func() {
			plugin.Err = c.probe(ctx, plugin)
			close(done)
			ended <- struct{}{}
		}()
	}
	for _, plugin := range c.Plugins[len(awaited.Plugins):] {
		if record, _ := c.recall(plugin.Path); !found() && !record.Hung {
			<-probed[plugin]
			awaited.Plugins = append(awaited.Plugins, plugin)
		}
	}
	awaitProbes(len(paths), ended, func() {
		if found() {
			giveUp(errUnwanted)
		}
	})
	return c
}

// awaitProbes calls stalled whenever no probe has ended for a while. Many healthy files take
// longer than that together, but keep ending.
func awaitProbes(count int, ended <-chan struct{}, stalled func()) {
	for range count {
		select {
		case <-ended:
		case <-time.After(unwantedProbeTime):
			stalled()
			<-ended
		}
	}
}

func (c *Catalog) pluginFiles() []string {
	var paths []string
	for _, dir := range c.options.Dirs {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			c.options.Log.Warn("cannot read a plugin folder", "error", err)
		}
		for _, entry := range entries {
			if isPluginFile(entry.Name()) && !entry.IsDir() {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

// Offering returns the first algorithm in search order that has the name, which is in lower case.
func (c *Catalog) Offering(name string) (Algorithm, bool) {
	for _, plugin := range c.Plugins {
		for _, info := range plugin.Algorithms {
			if slices.Contains(info.Names, name) {
				return Algorithm{info, plugin}, true
			}
		}
	}
	return Algorithm{}, false
}

// Algorithms returns, in search order, those that no earlier plugin shadows.
func (c *Catalog) Algorithms() []Algorithm {
	var algorithms []Algorithm
	for _, plugin := range c.Plugins {
		for _, info := range plugin.Algorithms {
			if first, _ := c.Offering(info.Name()); first.Plugin == plugin {
				algorithms = append(algorithms, first)
			}
		}
	}
	return algorithms
}
