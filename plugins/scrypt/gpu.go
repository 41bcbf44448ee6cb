package scrypt

import (
	"cmp"
	"embed"
	"fmt"
	"math/bits"
	"slices"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen --sm 61,80 kernels/scrypt.cl

//go:embed kernels
var kernels embed.FS

var kernel = gpu.Kernel{Source: gpu.Source{Files: kernels, Main: "kernels/scrypt.cl"}, Plans: plans}

const (
	// teamSize and slotSize are those of kernels/table.h.
	teamSize = 8
	slotSize = rowSize + 16

	maxGap = 32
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
	usual := []load{{2, 512, 128}, {2, 384, 128}, {2, 256, 128}, {2, 512, 32}, {2, 128, 32}}
	if cost > 1024 {
		return usual
	}
	// Twice the threads that fit hide each launch's ragged end. With slower hashes, a new block
	// would wait too long behind them.
	return append([]load{{3, 512, 128}, {3, 512, 32}}, usual...)
}

// plans cuts each load down to the device's memory.
func plans(device *gpu.Device) ([]gpu.Plan, error) {
	free, largestBuffer, err := device.Memory()
	if err != nil {
		return nil, err
	}
	params := device.Env.Params
	if params.Int(gpu.GroupSizeParameter)%teamSize != 0 {
		return nil, sdk.Invalidf("scrypt needs a %s that is a multiple of %d", gpu.GroupSizeParameter, teamSize)
	}
	var plans []gpu.Plan
	for _, gap := range params.Choices(gapParameter.Name, gaps(device, free)...) {
		table := tableLayout{cost: cost(params), gap: gap, free: free, largestBuffer: largestBuffer}
		for _, l := range loads(table.cost) {
			groupSize := cmp.Or(params.Int(gpu.GroupSizeParameter), l.groupSize)
			groupsPerUnit := cmp.Or(params.Int(gpu.GroupsPerUnitParameter), l.threadsPerUnit/groupSize, 1)
			if plan, fits := table.plan(l.lanes, groupsPerUnit*device.Units, groupSize); fits {
				plans = append(plans, plan)
			}
		}
	}
	if len(plans) == 0 {
		threads := gpu.DefaultLanes * cmp.Or(params.Int(gpu.GroupSizeParameter), 32)
		needed := threads * cost(params) * rowSize / cmp.Or(params.Int(gapParameter.Name), maxGap)
		return nil, fmt.Errorf("%w: %d bytes are needed and %d are free", driver.ErrOutOfMemory, needed, free)
	}
	// Too few groups to go round would leave units idle.
	slices.SortStableFunc(plans, func(a, b gpu.Plan) int {
		return cmp.Compare(min(b.Lanes*b.Groups, device.Units), min(a.Lanes*a.Groups, device.Units))
	})
	return plans, nil
}

// gaps returns the lookup gaps worth timing, the likeliest first.
func gaps(device *gpu.Device, free uint64) []int {
	hashes := free / uint64(cost(device.Env.Params)*rowSize)
	gap := 1
	for gap < maxGap && (hashes*uint64(gap) < 2*32 || gap < 4 && hashes*uint64(gap) < uint64(busyThreads*device.Units)) {
		gap *= 2
	}
	if gap == 1 {
		return []int{1}
	}
	return slices.Compact([]int{gap, gap / 2, min(2*gap, maxGap)})
}

// tableLayout fits the hashes' tables into a device's memory.
type tableLayout struct {
	cost, gap           int
	free, largestBuffer uint64
}

// plan returns a plan with as many of the wanted groups as fit. Where buffers are small, they are
// spread over more lanes.
func (t tableLayout) plan(wantedLanes, groupsPerLane, groupSize int) (gpu.Plan, bool) {
	const maxLanes = 8
	groupBytes := uint64(groupSize * t.cost / t.gap * rowSize)
	total := min(uint64(wantedLanes*groupsPerLane), t.free/groupBytes)
	perBuffer := t.largestBuffer / groupBytes
	if total < uint64(wantedLanes) || perBuffer == 0 {
		return gpu.Plan{}, false
	}
	lanes := min(max((total+perBuffer-1)/perBuffer, uint64(wantedLanes)), maxLanes)
	perLane := min(total/lanes, perBuffer)

	plan := gpu.Plan{
		Entry:        "search",
		GroupSize:    groupSize,
		Groups:       int(perLane),
		Lanes:        int(lanes),
		SharedBytes:  groupSize * slotSize,
		ScratchBytes: perLane * groupBytes,
		Args:         []uint32{uint32(t.cost)},
	}
	if t.gap > 1 {
		plan.Entry, plan.Args = "search_with_gap", append(plan.Args, uint32(bits.TrailingZeros(uint(t.gap))))
	}
	return plan, true
}
