package scrypt

import (
	"cmp"
	"slices"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

const (
	// teamSize and slotSize are those of kernels/table.h.
	teamSize = 8
	slotSize = rowSize + 16

	smallGroup, mediumGroup, largeGroup = 32, 64, 128
	maxLanes                            = 8

	// residentThreads run at once on a unit, by the kernels' bounds.
	residentThreads = 512

	// From wideGap on, a thread does better to miss a turn than to make its group wait for a row.
	wideGap = 6
	// Past usefulGap a hash takes ever longer for little gain, so only lack of memory leads there.
	usefulGap, maxGap = 16, 32
	// maxTimedCost is the largest N at which launches are short enough to time several plans.
	maxTimedCost = 1 << 16
)

// load is a number of hashes in flight.
type load struct{ lanes, threadsPerUnit, groupSize int }

// wholeTableLoads returns the loads worth timing without a gap, the likeliest first.
func wholeTableLoads(cost int) []load {
	loads := []load{
		{3, 512, largeGroup}, {3, 512, smallGroup}, {2, 512, largeGroup}, {2, 512, smallGroup},
		{2, 384, largeGroup}, {2, 384, smallGroup}, {2, 256, largeGroup}, {2, 256, smallGroup}, {2, 128, smallGroup},
	}
	// More threads than run at once hide each launch's ragged end, but a new block waits behind them.
	const mostStepsPerUnit = 3 * 512 * 1024
	return slices.DeleteFunc(loads, func(l load) bool {
		return l.lanes*l.threadsPerUnit > max(residentThreads, mostStepsPerUnit/cost)
	})
}

// gapLoads have no more threads than run at once, since each makes the gap wider.
var gapLoads = []load{{2, 64, smallGroup}, {2, 128, mediumGroup}, {2, 192, mediumGroup}, {2, 256, largeGroup}}

// plans fits each load into the device's memory, with fewer threads or with fewer rows for each.
func plans(device *gpu.Device) ([]gpu.Plan, error) {
	if err := device.CheckTeamSize(teamSize); err != nil {
		return nil, err
	}
	room, err := device.Room()
	if err != nil {
		return nil, err
	}
	params := device.Env.Params
	p := planner{cost: cost(params), units: device.Units, room: room, params: params}
	gap := params.Int(gapParameter.Name)
	var fitting []tables
	if gap <= 1 {
		fitting = p.fit(wholeTableLoads(p.cost), 1, 1)
	}
	if gap != 1 {
		withGap := p.fit(gapLoads, cmp.Or(gap, 1), cmp.Or(gap, usefulGap))
		fitting = append(fitting, slices.DeleteFunc(withGap, func(t tables) bool { return t.kept == p.cost })...)
	}
	if gap == 0 && len(fitting) == 0 {
		fitting = p.fit(gapLoads, 1, maxGap)
	}
	if len(fitting) == 0 {
		smallest := cmp.Or(params.Int(gpu.GroupSizeParameter), smallGroup)
		return nil, room.Lack(uint64(smallest * p.rowsKept(cmp.Or(gap, maxGap)) * rowSize))
	}

	slices.SortStableFunc(fitting, func(a, b tables) int { return cmp.Compare(p.promise(b), p.promise(a)) })
	if p.cost > maxTimedCost {
		fitting = fitting[:1]
	}
	plans := make([]gpu.Plan, len(fitting))
	for i, t := range fitting {
		plans[i] = p.plan(t, p.rowsKept(cmp.Or(gap, 1)))
	}
	return plans, nil
}

// tables is a load that fits: each of its threads keeps so many rows.
type tables struct{ lanes, groups, groupSize, kept int }

type planner struct {
	cost, units int
	room        gpu.Room
	params      sdk.Params
}

func (p planner) rowsKept(gap int) int { return (p.cost + gap - 1) / gap }

// fit gives each load the narrowest gap that memory allows. At the widest, it drops groups instead.
func (p planner) fit(loads []load, narrowestGap, widestGap int) []tables {
	var fitting []tables
	for _, l := range loads {
		groupSize := cmp.Or(p.params.Int(gpu.GroupSizeParameter), l.groupSize)
		wanted := l.lanes * p.units * cmp.Or(p.params.Int(gpu.GroupsPerUnitParameter), l.threadsPerUnit/groupSize, 1)
		leastGroupRows := groupSize * p.rowsKept(widestGap)
		lanes := p.spread(l.lanes, wanted*groupSize*p.rowsKept(narrowestGap), leastGroupRows)
		rows := p.laneRows(lanes)
		if groups := min(max(wanted/lanes, 1), rows/leastGroupRows); groups > 0 {
			fitting = append(fitting, tables{lanes, groups, groupSize, min(p.rowsKept(narrowestGap), rows/(groups*groupSize))})
		}
	}
	return fitting
}

func (p planner) laneRows(lanes int) int { return int(p.room.Scratch(lanes) / rowSize) }

// spread adds lanes where their buffers are too small to hold the wanted rows in whole groups.
func (p planner) spread(lanes, wanted, groupRows int) int {
	total := func(lanes int) int { return lanes * (p.laneRows(lanes) / groupRows * groupRows) }
	for lanes < maxLanes && p.room.Scratch(lanes) == p.room.LargestBuffer && total(lanes) < min(wanted, total(lanes+1)) {
		lanes++
	}
	return lanes
}

// promise is a rough measure of the tables' rate: how busy they keep a unit, over the mixes that a
// step takes. The constants are fitted to an H100.
func (p planner) promise(l tables) float64 {
	const halfBusyThreads = 160
	threads := min(float64(l.lanes*l.groups*l.groupSize)/float64(p.units), residentThreads)
	gap := float64(p.cost) / float64(l.kept)
	return threads / (threads + halfBusyThreads) / (2 + (gap-1)/2)
}

// plan lets a launch of fewer groups keep more rows for each thread, up to mostKept.
func (p planner) plan(l tables, mostKept int) gpu.Plan {
	rows := l.groups * l.groupSize * l.kept
	plan := gpu.Plan{
		Entry:        "search",
		GroupSize:    l.groupSize,
		Groups:       l.groups,
		Lanes:        l.lanes,
		SharedBytes:  l.groupSize * slotSize,
		ScratchBytes: uint64(rows) * rowSize,
		Args:         []uint32{uint32(p.cost)},
	}
	if l.kept < p.cost {
		plan.Entry, plan.Args = "search_with_gap", append(plan.Args, uint32(mostKept), uint32(rows))
	}
	if l.kept*wideGap <= p.cost {
		plan.Entry = "search_with_wide_gap"
	}
	return plan
}
