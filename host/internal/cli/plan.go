package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/protocol"
	"github.com/adit-miner/adit/sdk"
)

// plan is what some options come to, with the plugins and devices at hand.
type plan struct {
	options *config.Options
	plugins *catalog.Catalog
	// choices and pools have an element for each of the options' pools.
	choices []catalog.Choice
	pools   []rig.Pool
	// devices are in index order.
	devices []rig.Device
}

// plan checks all that can be checked without opening a device or a connection.
func (in *invocation) plan(ctx context.Context, options *config.Options) (*plan, error) {
	if len(options.Pools) == 0 { // a reloaded file has asked for a benchmark
		return nil, sdk.Invalidf("there is no pool to mine on")
	}
	p := &plan{options: options}
	var names []string
	var algorithms []catalog.Request
	for _, pool := range options.Pools {
		names = append(names, pool.Algorithm)
		algorithms = append(algorithms, catalog.Request{Name: pool.Algorithm, Params: pool.Params, Where: pool.Where["algo"]})
	}
	var err error
	if p.plugins, err = in.plugins(ctx, options, names...); err != nil {
		return nil, err
	}
	if p.choices, err = in.roster.Choose(ctx, p.plugins, algorithms...); err != nil {
		return nil, err
	}
	env := source.Env{Log: in.log, Agent: "adit/" + in.Version, Hashing: func() bool { return in.isHashing() }}
	for i, pool := range options.Pools {
		if err := requireProofOfWork(p.choices[i]); err != nil {
			return nil, err
		}
		made, err := protocol.New(pool.Source, p.choices[i].Info, env)
		if err != nil {
			return nil, sdk.Invalidf("%s%w", pool.Where["url"], err)
		}
		p.pools = append(p.pools, rig.Pool{Options: pool.Source, Source: made, Algorithm: rigAlgorithm(p.choices[i])})
	}
	return p, in.allotDevices(ctx, p)
}

func (in *invocation) allotDevices(ctx context.Context, p *plan) error {
	var requests []device.Request
	for _, pool := range p.options.Pools {
		requests = append(requests, device.Request{Backend: p.options.Backend, Selector: pool.Devices})
	}
	inventory, err := in.devices(ctx, p.plugins, p.choices, requests...)
	if err != nil {
		return err
	}
	var defaults [][]string
	for i, request := range requests {
		chosen, err := inventory.Select(request, p.choices[i].Info, in.warnOnce)
		if err != nil {
			return fmt.Errorf("%s%w", p.options.Pools[i].Where["devices"], err)
		}
		for _, d := range chosen {
			made := rigDevice(d, p.options)
			p.pools[i].Devices = append(p.pools[i].Devices, made.ID())
			if !slices.ContainsFunc(p.devices, func(other rig.Device) bool { return other.ID() == made.ID() }) {
				p.devices = append(p.devices, made)
			}
		}
		if request.Selector.IsDefault() {
			defaults = append(defaults, p.pools[i].Devices)
		}
	}
	// Pools that name no device serve them all, after any pool that a device is given to. Only
	// algorithms that differ in their default devices, as one without a kernel does, keep to those.
	if len(slices.CompactFunc(defaults, slices.Equal)) == 1 {
		for i, request := range requests {
			if request.Selector.IsDefault() {
				p.pools[i].Devices = nil
			}
		}
	}
	slices.SortFunc(p.devices, func(a, b rig.Device) int { return cmp.Compare(a.Index, b.Index) })
	if p.options.Threads > 0 && p.devices[len(p.devices)-1].Threads == 0 {
		in.warnOnce("-t sets CPU threads, but only GPUs are mining; -d all,cpu adds the CPU")
	}
	return nil
}

// plannedPool is a line of --dry-run.
type plannedPool struct {
	URL       string     `json:"url"`
	User      string     `json:"user"`
	Algorithm string     `json:"algorithm"`
	Params    sdk.Params `json:"params"`
	Devices   []string   `json:"devices"`
}

func (in *invocation) printPlan(p *plan) error {
	var planned []plannedPool
	t := table{{"POOL", "LOGIN", "ALGORITHM", "DEVICES"}}
	for i, pool := range p.pools {
		line := plannedPool{URL: pool.Options.String(), User: pool.Options.Login(), Algorithm: p.choices[i].Label(), Params: pool.Algorithm.Params}
		for _, d := range p.devices {
			if views, err := d.ViewsFor(pool.Algorithm.Info); err == nil && (pool.Devices == nil || slices.Contains(pool.Devices, d.ID())) {
				line.Devices = append(line.Devices, device.Label(d.Index, views[0]))
			}
		}
		planned = append(planned, line)
		t.add(line.URL, line.User, line.Algorithm, strings.Join(line.Devices, ", "))
	}
	return in.print(planned, t)
}
