// Package conformance holds the checks that every plugin must pass. They speak only the plugin
// protocol, so they suit a plugin in any language. Package plugintest runs them from go test, and
// "adit plugin test" from the command line.
package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
	"github.com/adit-miner/adit/sdk/cpu"
)

// ErrNotTested matches the error of a back end that this machine cannot run.
var ErrNotTested = errors.New("not tested")

// Options adjust a [Suite]. The zero value is ready to use.
type Options struct {
	Params sdk.Params
	// Setup is that of the ranges searched. It defaults to the known answer's.
	Setup *sdk.Setup
	// SmallRange is the most nonces compared with the reference in one range on the CPU or an
	// emulated GPU, and LargeRange on a real GPU. By default they fit the reference's speed.
	SmallRange, LargeRange uint64
	// KeepSmall gives a real GPU the small ranges too, as a memory checker needs.
	KeepSmall bool
	// Thorough spends a second or two on the CPU and an emulated GPU, in place of a fraction of one.
	Thorough bool
	// Tune checks the configuration that tuning picks in place of the first one.
	Tune bool
	// InterruptLimit is how long a device may take to drop its work. It defaults to a second.
	InterruptLimit time.Duration
	// Patience is how long the plugin may say nothing. It defaults to a minute, as on a rig.
	Patience time.Duration
}

// Suite checks one algorithm of a running plugin. It is not safe for concurrent use.
type Suite struct {
	// plugin gives the reference, and miner the devices. They may be one process.
	plugin, miner *client.Client
	info          sdk.Info
	options       Options
	// samples are kept by whether they are large, so that all back ends share the reference's work.
	samples map[bool]*samples
}

// New returns the suite for one of the algorithms that the plugin describes.
func New(plugin *client.Client, info sdk.Info, options Options) *Suite {
	options.Setup = cmp.Or(options.Setup, &info.KnownAnswer.Setup)
	options.InterruptLimit = cmp.Or(options.InterruptLimit, time.Second)
	options.Patience = cmp.Or(options.Patience, time.Minute)
	return &Suite{plugin: plugin, miner: plugin, info: info, options: options, samples: map[bool]*samples{}}
}

// minedBy returns the suite with its devices in another process of the plugin.
func (s *Suite) minedBy(miner *client.Client) *Suite {
	moved := *s
	moved.miner = miner
	return &moved
}

// patiently limits calls that have no progress to report.
func (s *Suite) patiently(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, s.options.Patience, s.silence())
}

func (s *Suite) silence() error {
	return fmt.Errorf("the plugin said nothing new for %v: every call must return, and a slow set-up must report its progress", s.options.Patience)
}

func (s *Suite) selection() client.Selection {
	return client.Selection{Algorithm: s.info.Name(), Params: s.options.Params}
}

// Variant is one way to search: a back end and, on the CPU, an instruction set.
type Variant struct {
	Backend string
	// Level is empty where the plugin offers no choice.
	Level cpu.Level
}

// String returns a name such as "cuda" or "cpu/avx2".
func (v Variant) String() string {
	if v.Level == "" {
		return v.Backend
	}
	return v.Backend + "/" + string(v.Level)
}

// Variants lists the algorithm's back ends, and the CPU once for each instruction set that it has.
func (s *Suite) Variants() []Variant {
	_, fixed := s.options.Params[cpu.LevelParameter]
	hasLevels := slices.ContainsFunc(s.info.Parameters, func(p sdk.Parameter) bool { return p.Name == cpu.LevelParameter })
	var variants []Variant
	for _, backend := range s.info.BackendNames {
		if backend != sdk.CPU || fixed || !hasLevels {
			variants = append(variants, Variant{Backend: backend})
			continue
		}
		for _, level := range cpu.Levels() {
			variants = append(variants, Variant{backend, level})
		}
	}
	return variants
}

// FindDevice returns the device that a variant is checked on: a real GPU, if there is one. If
// there is no device the error matches [ErrNotTested].
func (s *Suite) FindDevice(ctx context.Context, variant Variant) (sdk.Device, error) {
	selection := s.selection()
	selection.Backend = variant.Backend
	ctx, cancel := s.patiently(ctx)
	defer cancel()
	inventory, err := s.miner.Devices(ctx, selection)
	if err != nil {
		return sdk.Device{}, fmt.Errorf("listing devices: %w", err)
	}
	if len(inventory.Devices) == 0 {
		return sdk.Device{}, fmt.Errorf("%w: %s", ErrNotTested, cmp.Or(inventory.Unavailable[variant.Backend], "no device"))
	}
	return inventory.Devices[max(slices.IndexFunc(inventory.Devices, IsRealGPU), 0)], nil
}

// IsRealGPU reports whether the device is a GPU that is not emulated.
func IsRealGPU(device sdk.Device) bool {
	return device.Kind == sdk.DiscreteGPU || device.Kind == sdk.IntegratedGPU
}

// Open starts mining on a device from [Suite.FindDevice], and waits until it is ready.
func (s *Suite) Open(ctx context.Context, variant Variant, device sdk.Device) (*Session, error) {
	options := client.MineOptions{Selection: s.selection(), DeviceID: device.ID, SkipTuning: !s.options.Tune}
	options.Backend = variant.Backend
	if variant.Level != "" {
		options.Params = sdk.Params{cpu.LevelParameter: string(variant.Level)}
		maps.Copy(options.Params, s.options.Params)
	}
	return openSession(ctx, s, options, IsRealGPU(device) && !s.options.KeepSmall)
}
