package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/adit-miner/adit/sdk/client"
	"github.com/adit-miner/adit/sdk/diskcache"
)

const (
	// defaultProbeTimeout is hundreds of times what a healthy plugin needs, and is all that a
	// hanging one can cost.
	defaultProbeTimeout = 5 * time.Second
	// unwantedProbeTime is what it costs a command that has found its algorithms.
	unwantedProbeTime = 500 * time.Millisecond
)

var (
	errStopped  = errors.New("stopped")
	errUnwanted = errors.New("another plugin has the algorithm")
)

// probeRecord is a cached description. A file that has none is always probed again, since the cause
// of a failure may lie outside the file: a missing library, or a busy machine.
type probeRecord struct {
	// Identity covers the host's file too, because another host may read more of a description.
	Identity    string
	Description client.Description
	Hung        bool
}

// recall returns what is cached about a file as it is now, or only its identity.
func (c *Catalog) recall(path string) (probeRecord, error) {
	current, err := identity(path)
	if err != nil {
		return probeRecord{}, err
	}
	current += " " + hostIdentity()
	var record probeRecord
	if data, found := c.probes().Load(diskcache.Key("probe", path)); found && json.Unmarshal(data, &record) == nil && record.Identity == current {
		return record, nil
	}
	return probeRecord{Identity: current}, nil
}

func (c *Catalog) probes() diskcache.Dir { return diskcache.Dir(c.cacheFolder("probes")) }

// probe fills in the plugin's command and description.
func (c *Catalog) probe(ctx context.Context, plugin *Plugin) error {
	plugin.stamp = stamp(plugin.Path)
	var err error
	if plugin.Command, err = command(plugin.Path); err != nil {
		return err
	}
	record, err := c.recall(plugin.Path)
	if plugin.Description = record.Description; err != nil || plugin.Name != "" {
		return err
	}
	err = c.describe(ctx, plugin)
	if record.Description, record.Hung = plugin.Description, errors.Is(err, errStopped); err == nil || record.Hung {
		data, _ := json.Marshal(record)
		_ = c.probes().Store(diskcache.Key("probe", plugin.Path), data) // CheckCache has warned of an unwritable cache
	}
	return err
}

func (c *Catalog) describe(ctx context.Context, plugin *Plugin) error {
	return c.ask(ctx, plugin, c.probeTimeout(), func(ctx context.Context, process *client.Client) (err error) {
		plugin.Description, err = process.Describe(ctx)
		return err
	})
}

func hostIdentity() string {
	executable, _ := os.Executable()
	id, _ := identity(executable)
	return id
}

func (c *Catalog) probeTimeout() time.Duration {
	return cmp.Or(c.options.ProbeTimeout, defaultProbeTimeout)
}

// ask puts a question to a process of the plugin that lives no longer than that takes.
func (c *Catalog) ask(ctx context.Context, plugin *Plugin, limit time.Duration, question func(context.Context, *client.Client) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w after %v", errStopped, limit))
	defer cancel()
	process, err := client.Start(ctx, plugin.Command, c.options.Log.With("plugin", filepath.Base(plugin.Path)))
	if err != nil {
		return err
	}
	defer process.Close()
	return question(ctx, process)
}

// cacheFolder returns a folder within the cache, or "" if there is no cache.
func (c *Catalog) cacheFolder(names ...string) string {
	if c.options.CacheDir == "" {
		return ""
	}
	return filepath.Join(c.options.CacheDir, filepath.Join(names...))
}

// CheckCache makes the cache folder and says why nothing can be kept in it, if that is so.
func CheckCache(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "writable")
	if err != nil {
		return err
	}
	_ = file.Close()
	return os.Remove(file.Name())
}
