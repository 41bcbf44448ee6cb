package pluck

import (
	"cmp"
	"embed"

	"github.com/adit-miner/adit/plugins/pluck/internal/layout"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen kernels/pluck.cl

//go:embed kernels
var kernels embed.FS

var kernel = gpu.Kernel{Source: gpu.Source{Files: kernels, Main: "kernels/pluck.cl"}, Plans: plans}

const (
	// teamSize and nearOffset are those of kernels/memory.h.
	teamSize   = 4
	nearOffset = 176

	smallestGroup = 32
	// groupOverhead is the shared memory that each further group on a unit costs: what the driver
	// reserves, and the kernel's own table.
	groupOverhead = 1024 + 256
	// openCLGroupLimit is all that OpenCL lets a group have, even where a unit has several times more.
	openCLGroupLimit = 64 << 10
)

// loads are the numbers of threads on each unit worth timing, the likeliest first. Fewer hashes
// have more shared memory each, and more hide the latency of the rest.
var loads = []struct{ lanes, groupsPerUnit, groupSize int }{
	{5, 1, smallestGroup}, {4, 1, smallestGroup}, {2, 3, smallestGroup}, {2, 1, 96}, {2, 1, 128}, {2, 2, 128},
}

func plans(device *gpu.Device) ([]gpu.Plan, error) {
	search, err := device.Function("search")
	if err != nil {
		return nil, err
	}
	if err := device.CheckTeamSize(teamSize); err != nil {
		return nil, err
	}
	room, err := device.Room()
	if err != nil {
		return nil, err
	}
	params := device.Env.Params
	var plans []gpu.Plan
	for _, load := range loads {
		groupSize := cmp.Or(params.Int(gpu.GroupSizeParameter), load.groupSize)
		groupsPerUnit := cmp.Or(params.Int(gpu.GroupsPerUnitParameter), load.groupsPerUnit)
		hashes := groupSize / teamSize
		groupBytes := uint64(hashes * layout.MemorySize)
		groups := min(uint64(groupsPerUnit*device.Units), room.Scratch(load.lanes)/groupBytes)
		if groups == 0 {
			continue
		}
		for _, shared := range sharedSizes(device, search.MaxSharedBytes(), load.lanes*groupsPerUnit) {
			nearEnd := min(max((shared/hashes-nearOffset)&^31, 32), layout.MemorySize)
			plans = append(plans, gpu.Plan{
				Entry:          "search",
				Lanes:          load.lanes,
				Groups:         int(groups),
				GroupSize:      groupSize,
				NoncesPerGroup: hashes,
				SharedBytes:    hashes * (nearOffset + nearEnd),
				ScratchBytes:   groups * groupBytes,
				Args:           []uint32{uint32(nearEnd)},
			})
		}
	}
	if len(plans) == 0 {
		hashes := cmp.Or(params.Int(gpu.GroupSizeParameter), smallestGroup) / teamSize
		return nil, room.Lack(uint64(hashes) * layout.MemorySize)
	}
	return plans, nil
}

// sharedSizes returns how much shared memory a group might have if so many are to fit on a unit.
func sharedSizes(device *gpu.Device, groupLimit, groupsOnUnit int) []int {
	even := (groupLimit+groupOverhead)/groupsOnUnit - groupOverhead
	if device.Backend != sdk.OpenCL || groupLimit > openCLGroupLimit {
		return []int{even}
	}
	// OpenCL does not say how much a unit has. It is up to four times what one group may.
	return []int{even, min(4*(even+groupOverhead), groupLimit)}
}
