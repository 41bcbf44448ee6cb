// Package config reads the operator's settings from flags, the environment and a config file.
//
// A setting is declared once, as a flag in a [Section]. Its long name is also its key in the
// file and, after ADIT_, its environment variable.
package config

import (
	"maps"
	"slices"
	"time"

	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/hardware"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/sdk"
)

// Options is all that the operator has set, over the defaults.
type Options struct {
	// Pool holds the values that are not particular to one pool. It has no URL.
	Pool
	// Pools are in order of preference. Only mining has any.
	Pools []Pool

	Retries    int
	RetryPause time.Duration

	Backend  string
	Threads  int
	Hardware hardware.Settings

	// TimeLimit is nil unless it is given; 0 means none.
	TimeLimit      *time.Duration
	StatusInterval time.Duration
	JSON, Plain    bool
	API            API

	File       string
	PluginDirs []string
	Attach     string
	CacheDir   string
	Log        Log

	Help, Version, DryRun, Benchmark, ListDevices bool

	// Args are the arguments that are not flags.
	Args []string
	// Warnings are for the log, which does not exist until the options are read.
	Warnings []string
	// FileText is what the config file held.
	FileText []byte
	// general holds the text of each setting that is not a pool's, by name.
	general map[string]string
}

// Pool is a pool or node, with what to mine there and on which devices.
type Pool struct {
	Source    source.Options
	Algorithm string
	Params    sdk.Params
	Devices   device.Selector

	// Where holds "FILE: line N: " for each setting that a config file gave, by name, to go before
	// an error that only the plugins or the devices can show.
	Where map[string]string

	// tls and dialect amend the URL, whichever is given first.
	tls, dialect string
}

// Log holds the settings of the log.
type Log struct {
	Format       string
	File         string
	Quiet, Debug bool
	NoColor      bool
}

// Limit returns the time limit, or the command's default.
func (o *Options) Limit(fallback time.Duration) time.Duration {
	if o.TimeLimit == nil {
		return fallback
	}
	return *o.TimeLimit
}

// Changed names the settings that differ in other, those of pools aside.
func (o *Options) Changed(other *Options) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.general)), func(name string) bool {
		return o.general[name] == other.general[name]
	})
}
