package pluck

import (
	"context"
	"embed"

	"github.com/adit-miner/adit/plugins/pluck/internal/layout"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen kernels/pluck.cl

//go:embed kernels
var kernels embed.FS

var kernel = gpu.Kernel{Source: gpu.Source{Files: kernels, Main: "kernels/pluck.cl"}, Plans: plans, Attach: attach}

const (
	entry = "search"
	// teamSize and nearOffset are those of kernels/memory.h.
	teamSize   = 4
	nearOffset = 176
	// leastNear is the smallest near part of a hash's memory, and the step between sizes.
	leastNear = 32
)

// sharedBytes is what a group of so many hashes needs.
func sharedBytes(hashes, nearEnd int) int { return hashes * (nearOffset + nearEnd) }

// launcher runs a hash in one launch or two. A second leaves the shared memory to other lanes.
type launcher struct{ search driver.Function }

func attach(_ context.Context, device *gpu.Device) (gpu.Launcher, error) {
	search, err := device.Function(entry)
	return launcher{search}, err
}

func (launcher) Prepare(context.Context, sdk.Setup) error { return nil }

func (launcher) Close() error { return nil }

func (l launcher) Launch(batch gpu.Batch) error {
	nearEnd, split := batch.Plan.Args[0], batch.Plan.Args[1]
	if err := batch.Search(l.search, batch.Scratch, nearEnd, uint32(0), split); err != nil || split == unsplit {
		return err
	}
	batch.Plan.SharedBytes = sharedBytes(batch.Plan.NoncesPerGroup, leastNear)
	return batch.Search(l.search, batch.Scratch, uint32(leastNear), split, uint32(layout.MemorySize))
}
