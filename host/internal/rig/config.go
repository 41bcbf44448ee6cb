package rig

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/failover"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/supervisor"
)

type (
	// Algorithm is an algorithm as one plugin offers it, with the operator's parameters.
	Algorithm = supervisor.Algorithm
	// Device is a GPU, or the CPU.
	Device = supervisor.Device
)

// Config is what a rig mines, and on what.
type Config struct {
	// Pools are in order of preference.
	Pools   []Pool
	Devices []Device
	// Failover's Log and Hashrate are filled in by the rig.
	Failover failover.Config
	// Timing defaults to [supervisor.DefaultTiming].
	Timing supervisor.Timing
	// Log may be nil.
	Log hclog.Logger
}

// Pool is a pool or a node.
type Pool struct {
	Options source.Options
	// Source may be run more than once at a time, for devices with different lists of pools.
	Source    source.Source
	Algorithm Algorithm
	// Devices holds the ids of the devices that are given to this pool. They prefer it to a pool
	// that names none, which serves every device.
	Devices []string
}

// poolID is what makes a pool the same one after a reload.
type poolID struct {
	options   source.Options
	algorithm string
}

func (p Pool) id() poolID { return poolID{p.Options, p.Algorithm.Key()} }

// allotment is some devices and the pools that they mine on, in order of preference.
type allotment struct {
	pools   []poolID
	devices []Device
}

// allot puts together the devices that have the same list of pools.
func allot(pools []Pool, devices []Device) ([]allotment, error) {
	if len(devices) == 0 {
		return nil, errors.New("there is no device to mine on")
	}
	var allotments []allotment
	for _, device := range devices {
		var own, common []poolID
		for _, pool := range pools {
			if slices.Contains(pool.Devices, device.ID()) {
				own = append(own, pool.id())
			} else if len(pool.Devices) == 0 {
				common = append(common, pool.id())
			}
		}
		list := slices.Concat(own, common)
		if len(list) == 0 {
			return nil, fmt.Errorf("device %s (%s) is given to no pool", device.Label(), device.Views[0].Name)
		}
		at := slices.IndexFunc(allotments, func(a allotment) bool { return slices.Equal(a.pools, list) })
		if at < 0 {
			at, allotments = len(allotments), append(allotments, allotment{pools: list})
		}
		allotments[at].devices = append(allotments[at].devices, device)
	}
	return allotments, nil
}
