package pluck

import (
	"cmp"

	"github.com/adit-miner/adit/plugins/pluck/internal/layout"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

const (
	smallestGroup = 32
	// groupOverhead is the shared memory that each further group on a unit costs: what the driver
	// reserves, and the kernel's own table.
	groupOverhead = 1024 + 256
	// openCLGroupLimit is all that OpenCL lets a group have, even where a unit has several times more.
	openCLGroupLimit = 64 << 10

	unsplit = layout.MemorySize
)

// load is the threads on each unit, and the offset at which a hash's second launch takes over.
//
// A byte of shared memory saves the most accesses while a hash's memory is still small. With a
// split, the lanes take turns to have nearly all of it, for their first launch. That works well
// only while the next lane is already waiting, so the split lies a little past an even share of
// the time.
type load struct{ lanes, groupsPerUnit, groupSize, split int }

// loads are those worth timing. Fewer hashes have more shared memory each, and more hide the
// latency of the rest. The first is used untuned, so it has no split: one that does not suit the
// card is slower than none.
var loads = []load{
	{5, 1, smallestGroup, unsplit}, {4, 1, smallestGroup, unsplit}, {2, 3, smallestGroup, unsplit},
	{2, 1, 96, unsplit}, {2, 1, 128, unsplit}, {2, 2, 128, unsplit},
	{3, 1, 64, 52 << 10}, {3, 1, 64, 55 << 10}, {3, 1, 64, 58 << 10},
}

func plans(device *gpu.Device) ([]gpu.Plan, error) {
	search, err := device.Function(entry)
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
	for _, l := range loads {
		l.groupSize = cmp.Or(params.Int(gpu.GroupSizeParameter), l.groupSize)
		l.groupsPerUnit = cmp.Or(params.Int(gpu.GroupsPerUnitParameter), l.groupsPerUnit)
		groupBytes := uint64(l.hashes() * layout.MemorySize)
		groups := min(l.groupsPerUnit*device.Units, int(room.Scratch(l.lanes)/groupBytes))
		if groups == 0 {
			continue
		}
		for _, unitBytes := range unitSizes(device, search.MaxSharedBytes()) {
			plans = append(plans, l.plan(groups, min(l.sharedOf(unitBytes), search.MaxSharedBytes())))
		}
	}
	if len(plans) == 0 {
		hashes := cmp.Or(params.Int(gpu.GroupSizeParameter), smallestGroup) / teamSize
		return nil, room.Lack(uint64(hashes) * layout.MemorySize)
	}
	return plans, nil
}

// unitSizes returns how much shared memory a unit might have.
func unitSizes(device *gpu.Device, groupLimit int) []int {
	size := groupLimit + groupOverhead
	if device.Backend != sdk.OpenCL || groupLimit > openCLGroupLimit {
		return []int{size}
	}
	// OpenCL does not say. It is up to four times what one group may have.
	return []int{size, 4 * size}
}

// hashes returns the number in a group.
func (l load) hashes() int { return l.groupSize / teamSize }

// sharedOf returns what a group of a first launch can have of a unit's shared memory.
func (l load) sharedOf(unitBytes int) int {
	perLane := unitBytes / l.groupsPerUnit
	if l.split == unsplit {
		return perLane/l.lanes - groupOverhead
	}
	return perLane - (l.lanes-1)*(sharedBytes(l.hashes(), leastNear)+groupOverhead) - groupOverhead
}

func (l load) plan(groups, shared int) gpu.Plan {
	nearEnd := min(max((shared/l.hashes()-nearOffset)/leastNear*leastNear, leastNear), l.split)
	hashes := uint64(groups * l.hashes())
	return gpu.Plan{
		Entry:          entry,
		Lanes:          l.lanes,
		Groups:         groups,
		GroupSize:      l.groupSize,
		NoncesPerGroup: l.hashes(),
		MaxBatch:       hashes,
		SharedBytes:    sharedBytes(l.hashes(), nearEnd),
		ScratchBytes:   hashes * layout.MemorySize,
		Args:           []uint32{uint32(nearEnd), uint32(l.split)},
	}
}
