// Package gpu makes CUDA and OpenCL back ends of one kernel source.
//
// A kernel includes search.h (see the folder include) and is described by a [Kernel]. The package
// opens the device, overlaps launches, collects every winner, and on first use times the
// kernel's plans and remembers the fastest.
package gpu

import (
	"context"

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
