// Package gpu makes CUDA and OpenCL back ends of one kernel source.
//
// A kernel includes search.h (see the folder include) and is described by a [Kernel]. The package
// opens the device, overlaps launches, collects every winner, and on first use times the
// kernel's plans and remembers the fastest.
package gpu

import (
	"cmp"
	"context"
	"fmt"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

// Kernel describes a search on a GPU. Only Source is required.
type Kernel struct {
	Source Source
	// Words turns work data into the kernel's job.words, at most [JobWords] of them: the place for
	// a midstate. By default they are the data's own little-endian words.
	Words func(data []byte) []uint32
	// ExtraSize is the number of extra bytes that the kernel reports with a winner, at most 32.
	ExtraSize int
	// Plans lists the configurations worth timing, the likeliest first. That one is used untuned,
	// and the others must agree with it. The default is [Device.GridPlans] of the entry "search".
	Plans func(device *Device) ([]Plan, error)
	// Attach is for a search that is more than one launch of [Plan.Entry]: it needs a dataset, or
	// runs several kernels. It is called before Plans. Source may then be empty.
	Attach func(ctx context.Context, device *Device) (Launcher, error)
}

// Plan is one way to run a kernel.
type Plan struct {
	Entry     string
	GroupSize int
	// Groups is the most groups in a launch, for a kernel that loops over its nonces. With 0,
	// every nonce gets a thread.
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

// Launcher starts the kernels of one batch.
type Launcher interface {
	// Prepare is as in [sdk.Searcher].
	Prepare(ctx context.Context, setup sdk.Setup) error
	// Launch queues the batch's kernels and does not wait. Lanes call it concurrently.
	Launch(batch Batch) error
	// Close stops whatever runs in the background. The device frees the buffers and queues.
	Close() error
}

// Batch is what a [Launcher] launches.
type Batch struct {
	Queue driver.Queue
	Plan  Plan
	Count uint64
	// Job and Results are the first two parameters of a search kernel.
	Job     []byte
	Results driver.Buffer
	// Scratch is this lane's.
	Scratch driver.Buffer
}

// Search launches a search kernel with the job, the results and then the given arguments.
func (b Batch) Search(function driver.Function, args ...any) error {
	return b.Queue.Launch(function, b.Plan.Grid(b.Count), append([]any{b.Job, b.Results}, args...)...)
}

// singleLaunch is the Launcher of a kernel that has no Attach.
type singleLaunch struct{ device *Device }

func (singleLaunch) Prepare(context.Context, sdk.Setup) error { return nil }

func (singleLaunch) Close() error { return nil }

func (s singleLaunch) Launch(batch Batch) error {
	function, err := s.device.Function(batch.Plan.Entry)
	if err != nil {
		return err
	}
	var args []any
	if batch.Plan.ScratchBytes > 0 {
		args = append(args, batch.Scratch)
	}
	for _, arg := range batch.Plan.Args {
		args = append(args, arg)
	}
	return batch.Search(function, args...)
}
