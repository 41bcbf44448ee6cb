package scrypt

import (
	"cmp"
	"embed"
	"math/bits"
	"slices"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen --sm 61,80 kernels/scrypt.cl

//go:embed kernels
var kernels embed.FS

var kernel = gpu.Kernel{Source: gpu.Source{Files: kernels, Main: "kernels/scrypt.cl"}, Plans: plans}

const (
	// teamSize and slotSize are those of kernels/table.h.
	teamSize = 8
	slotSize = rowSize + 16

	smallGroup, largeGroup = 32, 128
	maxLanes               = 8

	maxGap = 32
	// usualGap is the widest that is tried first, unless only a wider one fits.
	usualGap = 4
	// busyThreads on each unit keep a card's arithmetic busy. Only with fewer can a gap pay.
	busyThreads = 192
)

var gapParameter = sdk.Parameter{
	Name:    "lookup-gap",
	Summary: "on a GPU, keep one row in this many and compute the others again: 1, 2, 4, 8, 16 or 32",
	Parse:   sdk.OneOf("1", "2", "4", "8", "16", "32"),
}

// load is a number of hashes in flight.
type load struct{ lanes, threadsPerUnit, groupSize int }

// loads returns the loads worth timing, the likeliest first.
func loads(cost int) []load {
	usual := []load{{2, 512, largeGroup}, {2, 384, largeGroup}, {2, 256, largeGroup}, {2, 512, smallGroup}, {2, 128, smallGroup}}
	if cost > 1024 {
		return usual
	}
	// Twice the threads that fit hide each launch's ragged end. With slower hashes, a new block
	// would wait too long behind them.
	return append([]load{{3, 512, largeGroup}, {3, 512, smallGroup}}, usual...)
}

// plans cuts each load down to the device's memory.
func plans(device *gpu.Device) ([]gpu.Plan, error) {
	if err := device.CheckTeamSize(teamSize); err != nil {
		return nil, err
	}
	room, err := device.Room()
	if err != nil {
		return nil, err
	}
	params := device.Env.Params
	table := tableLayout{cost: cost(params), room: room}
	smallestGroup := cmp.Or(params.Int(gpu.GroupSizeParameter), smallGroup)
	var plans []gpu.Plan
	for _, table.gap = range params.Choices(gapParameter.Name, table.gaps(device.Units, smallestGroup)...) {
		for _, l := range loads(table.cost) {
			groupSize := cmp.Or(params.Int(gpu.GroupSizeParameter), l.groupSize)
			groupsPerUnit := cmp.Or(params.Int(gpu.GroupsPerUnitParameter), l.threadsPerUnit/groupSize, 1)
			if plan := table.plan(l.lanes, groupsPerUnit*device.Units, groupSize); plan.Groups > 0 {
				plans = append(plans, plan)
			}
		}
	}
	if len(plans) == 0 {
		table.gap = cmp.Or(params.Int(gapParameter.Name), maxGap)
		return nil, room.Lack(table.bytes(smallestGroup))
	}
	// Too few groups to go round would leave units idle.
	slices.SortStableFunc(plans, func(a, b gpu.Plan) int {
		return cmp.Compare(min(b.Lanes*b.Groups, device.Units), min(a.Lanes*a.Groups, device.Units))
	})
	return plans, nil
}

// tableLayout fits the hashes' tables into a device's memory.
type tableLayout struct {
	cost, gap int
	room      gpu.Room
}

func (t tableLayout) bytes(hashes int) uint64 { return uint64(hashes) * uint64(t.cost/t.gap) * rowSize }

// gaps returns the lookup gaps worth timing, the likeliest first.
func (t tableLayout) gaps(units, smallestGroup int) []int {
	for t.gap = 1; t.gap < maxGap; t.gap *= 2 {
		fits := t.bytes(smallestGroup) <= t.room.Scratch(gpu.DefaultLanes)
		busy := t.bytes(busyThreads*units) <= maxLanes*t.room.Scratch(maxLanes)
		if fits && (busy || t.gap >= usualGap) {
			break
		}
	}
	if t.gap == 1 {
		return []int{1}
	}
	return slices.Compact([]int{t.gap, t.gap / 2, min(2*t.gap, maxGap)})
}

// plan returns a plan with as many of the wanted groups as fit, which may be none. Where buffers are
// small, they are spread over more lanes.
func (t tableLayout) plan(lanes, groupsPerLane, groupSize int) gpu.Plan {
	groupBytes, wanted := t.bytes(groupSize), lanes*groupsPerLane
	fitting := func(lanes int) int { return min(wanted/lanes, int(t.room.Scratch(lanes)/groupBytes)) }
	for lanes < maxLanes && t.room.Scratch(lanes) == t.room.LargestBuffer && (lanes+1)*fitting(lanes+1) > lanes*fitting(lanes) {
		lanes++
	}

	plan := gpu.Plan{
		Entry:        "search",
		GroupSize:    groupSize,
		Groups:       fitting(lanes),
		Lanes:        lanes,
		SharedBytes:  groupSize * slotSize,
		ScratchBytes: uint64(fitting(lanes)) * groupBytes,
		Args:         []uint32{uint32(t.cost)},
	}
	if t.gap > 1 {
		plan.Entry, plan.Args = "search_with_gap", append(plan.Args, uint32(bits.TrailingZeros(uint(t.gap))))
	}
	return plan
}
