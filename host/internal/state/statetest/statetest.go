// Package statetest has a made-up rig for the tests of views.
package statetest

import (
	"math"
	"strings"
	"time"

	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

const (
	// Password is repeated by a pool of the rig.
	Password = "hunter2"
	// Awkward is in the rig's names and reasons. It has a meaning in every format that a view writes.
	Awkward = `<img src=x id=markup>"a;b|c,d=e\`
)

// Rig has a card that mines, one that tunes and has no sensors, and a CPU on another algorithm. Its
// first pool is down and its second active.
func Rig() state.Snapshot {
	now := time.Unix(1_800_000_000, 0)
	shares := state.Shares{Found: 58, Accepted: 54, Rejected: 2, Stale: 1, Invalid: 1, AcceptedDifficulty: 216, LastAccepted: now.Add(-5 * time.Second)}
	card := func(name, address string) sdk.Device {
		return sdk.Device{Backend: sdk.CUDA, ID: address, PCIAddress: address, Name: name, Kind: sdk.DiscreteGPU}
	}
	s := state.Snapshot{
		Time: now, Uptime: 48*time.Minute + 30*time.Second,
		Devices: []state.Device{{
			Index: 0, Device: card("First Card", "0000:0a:00.0"), Algorithm: "etchash", Plugin: "ethash", PluginVersion: "1.0", Pool: 1, Status: state.Mining,
			Shares: shares, Hashes: 88e9, Rate: 30.5e6, AverageRate: 30.25e6,
			Readings: state.Readings{
				Celsius: new(60.0), Watts: new(122.0), FanPercent: new(70.0), CoreMHz: new(1500.0), MemoryMHz: new(7000.0),
				MemoryUsedBytes: new(4e9), MemoryTotalBytes: new(8e9),
			},
		}, {
			Index: 1, Device: card(Awkward+"\x1b[2J\n\xff", "0000:41:00.0"), Algorithm: "etchash", Pool: 1, Status: state.Preparing,
			Progress: state.Progress{Step: sdk.TuningStep, Done: 2, Total: 5}, Restarts: 1,
		}, {
			Index: 2, Backend: sdk.CPU, ID: "cpu", Name: "A Processor", Kind: sdk.Processor, Algorithm: "scrypt",
			Pool: -1, Status: state.Idle, Reason: "no pool has work",
		}},
		Pools: []state.Pool{{
			URL: "stratum+tcp://one.example:3333", User: "wallet.rig", Algorithm: "scrypt", Connecting: true, Disconnects: 3,
			LastFailure: Password + " is wrong " + Awkward, Difficulty: math.NaN(),
		}, {
			URL: "stratum+tcp://two.example:4444", User: "wallet.rig", Algorithm: "etchash", Alive: true, Active: true,
			Jobs: 9, JobID: Password, Difficulty: 4, Shares: shares, Latency: 25 * time.Millisecond,
			Reasons: map[string]uint64{Awkward + "\a": 1, Awkward: 1, Password: 1},
		}},
	}
	for _, d := range s.Devices {
		s.Add(d.Totals)
	}
	return s.Presentable(strings.NewReplacer(Password, "***").Replace)
}
