package sdk

import "context"

// The back ends' names.
const (
	CUDA   = "cuda"
	OpenCL = "opencl"
	CPU    = "cpu"
)

// Backend searches on one kind of device.
type Backend interface {
	// Name is CUDA, OpenCL or CPU.
	Name() string
	// Parameters are added to the algorithm's.
	Parameters() []Parameter
	// Devices lists what the back end can use. If that is nothing, the error says why.
	Devices() ([]Device, error)
	// Open claims a device. ctx lasts until the searcher is closed.
	Open(ctx context.Context, env Env, request OpenRequest) (Searcher, error)
}

// OpenRequest says what a back end is to open.
type OpenRequest struct {
	DeviceID string
	// Threads is the number of CPU threads to use; 0 means all.
	Threads int
	// Nonces is how many the host means to assign in all, or 0 if it does not know. A back end may
	// skip a set-up that so few would not repay, but must still take any work.
	Nonces uint64
	// Algorithm has its defaults filled in.
	Algorithm Algorithm
}

// Searcher is an open device.
type Searcher interface {
	// Prepare readies the device for work with this set-up, while no search runs. It is called
	// whenever the seed or the height changes, and must be quick if it has nothing to do. A slow
	// one calls [Env.Progress] and stops when ctx ends. An [ErrInvalid] refuses only this work.
	Prepare(ctx context.Context, setup Setup) error
	// Shape may change only in Prepare and Tune.
	Shape() Shape
	// Search hashes the whole batch and returns every solution in it, in any order. Calls with
	// different lanes run concurrently. The batch is sized to take about 20 ms and to
	// hold no more than about a thousand solutions.
	Search(lane int, batch Work) ([]Solution, error)
	Close() error
}

// SearchInHalves is for a [Searcher] whose batch has more winners than it has room for.
func SearchInHalves(s Searcher, lane int, batch Work) ([]Solution, error) {
	half := batch.Count / 2
	first, err := s.Search(lane, batch.Slice(0, half))
	if err != nil {
		return nil, err
	}
	second, err := s.Search(lane, batch.Slice(half, batch.Count-half))
	return append(first, second...), err
}

// Tuner is a [Searcher] that can try configurations and keep the fastest.
type Tuner interface {
	// Tune is called once, after Prepare and before the first search of real work.
	Tune(ctx context.Context, sample Work) error
}

// TuningStep is the step that a [Tuner] reports to [Env.Progress] while it needs the device to itself.
const TuningStep = "tuning"

// Shape tells the SDK how to keep a device busy.
type Shape struct {
	// Lanes is the number of searches that run at once: CPU threads, or overlapping launches.
	Lanes int
	// Granule is the fewest nonces that fill a lane. Batches are multiples of it where the work
	// allows, but a search must take any count.
	Granule uint64
	// MaxBatch is the most nonces that one search can take. 0 means 2^31.
	MaxBatch uint64
}

// Device is one device as one back end sees it.
type Device struct {
	Backend string
	// ID is the same under every back end: a PCI address, else a UUID; "cpu" for the CPU.
	ID     string
	Name   string
	Kind   DeviceKind
	Vendor string
	// PCIAddress has the form 0000:0a:00.0. It is empty if unknown.
	PCIAddress string
	// UUID is in lower case, with hyphens and without a prefix. It is empty if unknown.
	UUID        string
	MemoryBytes uint64
	// Units counts multiprocessors, compute units or CPU threads.
	Units  int
	Driver string
}

// DeviceKind decides whether a device mines by default.
type DeviceKind string

// The kinds of device.
const (
	DiscreteGPU   DeviceKind = "discrete"
	IntegratedGPU DeviceKind = "integrated"
	// EmulatedGPU is a GPU interface that runs on the CPU, such as PoCL.
	EmulatedGPU DeviceKind = "emulated"
	Processor   DeviceKind = "cpu"
)
