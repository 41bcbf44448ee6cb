package gpu

import (
	"cmp"
	"fmt"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

// Plan is one way to run a kernel.
type Plan struct {
	Entry     string
	GroupSize int
	// Groups is the most groups in a launch. The kernel must then loop over its nonces, unless
	// MaxBatch is what so many groups take at once. With 0, every nonce gets a thread.
	Groups int
	// NoncesPerGroup is how many nonces a group takes at a time. It defaults to GroupSize.
	NoncesPerGroup int
	// SharedBytes is each group's dynamic shared memory.
	SharedBytes int
	// ScratchBytes of device memory are allocated for each lane and passed after the results.
	ScratchBytes uint64
	// Args are passed after that.
	Args []uint32
	// Lanes is the number of launches in flight, by default 2: one covers for the other between
	// its end and its next start.
	Lanes int
	// Granule defaults to the nonces of a full launch, or to one group for each unit.
	Granule uint64
	// MaxBatch is as in [sdk.Shape].
	MaxBatch uint64
}

// DefaultLanes is the default of [Plan.Lanes].
const DefaultLanes = 2

// String names the plan in logs and in the tuning cache.
func (p Plan) String() string {
	name := fmt.Sprintf("%s %dx%dx%d", p.Entry, cmp.Or(p.Lanes, DefaultLanes), p.Groups, p.GroupSize)
	if p.SharedBytes > 0 {
		name += fmt.Sprintf(" shared=%d", p.SharedBytes)
	}
	if p.MaxBatch > 0 {
		name += fmt.Sprintf(" batch=%d", p.MaxBatch)
	}
	if len(p.Args) > 0 {
		name += fmt.Sprintf(" args=%v", p.Args)
	}
	return name
}

// Grid returns the launch that covers so many nonces.
func (p Plan) Grid(nonces uint64) driver.Grid {
	groups := int((nonces + p.noncesPerGroup() - 1) / p.noncesPerGroup())
	return driver.Grid{Groups: min(groups, cmp.Or(p.Groups, groups)), GroupSize: p.GroupSize, SharedBytes: p.SharedBytes}
}

func (p Plan) noncesPerGroup() uint64 { return uint64(cmp.Or(p.NoncesPerGroup, p.GroupSize)) }

func (p Plan) shape(units int) sdk.Shape {
	return sdk.Shape{
		Lanes:    cmp.Or(p.Lanes, DefaultLanes),
		Granule:  cmp.Or(p.Granule, uint64(cmp.Or(p.Groups, units))*p.noncesPerGroup()),
		MaxBatch: p.MaxBatch,
	}
}

// CheckTeamSize refuses an operator's group size that would split a team of so many threads.
func (d *Device) CheckTeamSize(threads int) error {
	if d.Env.Params.Int(GroupSizeParameter)%threads != 0 {
		return sdk.Invalidf("this algorithm needs a %s that is a multiple of %d", GroupSizeParameter, threads)
	}
	return nil
}

// GridPlans returns the usual plans for kernels that loop with FOR_EACH_NONCE and need no memory.
func (d *Device) GridPlans(entries ...string) []Plan {
	var plans []Plan
	for _, entry := range entries {
		for _, groupSize := range d.Env.Params.Choices(GroupSizeParameter, 256, 64) {
			for _, groupsPerUnit := range d.Env.Params.Choices(GroupsPerUnitParameter, 64, 8) {
				// The loop evens out any count, so a batch need not be a multiple of the whole grid.
				granule := uint64(groupSize * d.Units)
				plans = append(plans, Plan{Entry: entry, GroupSize: groupSize, Groups: groupsPerUnit * d.Units, Granule: granule})
			}
		}
	}
	return plans
}
