package chain

import (
	"context"
	"embed"
	"encoding/binary"
	"fmt"
	"io/fs"
	"slices"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I include kernels/report.cl kernels/fill.cl

//go:embed include kernels
var files embed.FS

const (
	// TileValues is the number of values that are interleaved on the device: see include/stage.h.
	TileValues = 32
	// maxGroupSize is the size for which the kernels' registers are budgeted.
	maxGroupSize = 256
	// valuesPerUnit bounds a lane's buffer at 2 MiB for each multiprocessor. The lightest chain
	// takes about as long over that as a batch should last.
	valuesPerUnit = 1 << 15
)

// report ends every pipeline. It is launched like a stage, and compares each value with the target.
var report = Stage{Name: "report_winners", Source: gpu.Source{Files: files, Main: "kernels/report.cl"}}

// Kernel returns the chain's search on a GPU: a launch for each stage, over one buffer of values,
// and a last one that picks the winners.
func (c Chain) Kernel() gpu.Kernel {
	stages := c.Then(report).stages
	return gpu.Kernel{
		Attach: func(_ context.Context, device *gpu.Device) (gpu.Launcher, error) { return load(device, stages) },
		Plans:  func(device *gpu.Device) ([]gpu.Plan, error) { return plans(device, stages) },
	}
}

// pipeline is the gpu.Launcher of a chain.
type pipeline []step

type step struct {
	function driver.Function
	table    driver.Buffer
}

func load(device *gpu.Device, stages []Stage) (pipeline, error) {
	if err := device.Load(sources(stages)...); err != nil {
		return nil, err
	}
	queue, err := device.NewQueue()
	if err != nil {
		return nil, err
	}
	steps := make(pipeline, len(stages))
	for i, stage := range stages {
		if steps[i].function, err = device.Function(stage.Name); err != nil {
			return nil, err
		}
		if stage.Table == nil {
			continue
		}
		if steps[i].table, err = upload(device, queue, stage.Table()); err != nil {
			return nil, fmt.Errorf("the table of %s: %w", stage.Name, err)
		}
	}
	return steps, nil
}

// sources returns each stage's source once, with this package's headers within its reach.
func sources(stages []Stage) []gpu.Source {
	headers, _ := fs.Sub(files, "include")
	var list []gpu.Source
	listed := map[string]bool{}
	for _, stage := range stages {
		if !listed[stage.Name] {
			listed[stage.Name] = true
			stage.Source.Include = append(slices.Clip(stage.Source.Include), headers)
			list = append(list, stage.Source)
		}
	}
	return list
}

func upload(device *gpu.Device, queue driver.Queue, table []uint32) (driver.Buffer, error) {
	data, _ := binary.Append(nil, binary.LittleEndian, table)
	buffer, err := device.Alloc(uint64(len(data)))
	if err != nil {
		return buffer, err
	}
	return buffer, queue.Write(buffer, 0, data)
}

func (pipeline) Prepare(context.Context, sdk.Setup) error { return nil }

func (pipeline) Close() error { return nil }

func (p pipeline) Launch(batch gpu.Batch) error {
	for _, step := range p {
		if err := batch.Search(step.function, batch.Scratch, step.table); err != nil {
			return err
		}
	}
	return nil
}

func plans(device *gpu.Device, stages []Stage) ([]gpu.Plan, error) {
	groupSize, err := chooseGroupSize(device, stages)
	if err != nil {
		return nil, err
	}
	free, largestBuffer, err := device.Memory()
	if err != nil {
		return nil, err
	}
	// One more lane's worth is left for the results, and for whatever else runs on the card.
	values := min(uint64(device.Units)*valuesPerUnit, min(free/(gpu.DefaultLanes+1), largestBuffer)/ValueSize)
	values = max(values/TileValues, 1) * TileValues

	return []gpu.Plan{{Entry: report.Name, GroupSize: groupSize, ScratchBytes: values * ValueSize, MaxBatch: values}}, nil
}

// chooseGroupSize returns the largest size on offer that every stage can be launched with.
func chooseGroupSize(device *gpu.Device, stages []Stage) (int, error) {
	sizes := device.Env.Params.Choices(gpu.GroupSizeParameter, maxGroupSize, 128, 64)
	for _, stage := range stages {
		function, err := device.Function(stage.Name)
		if err != nil {
			return 0, err
		}
		for sizes[0] > function.MaxGroupSize() {
			if len(sizes) == 1 {
				return 0, sdk.Invalidf("the device cannot run %s in groups of %d: try a smaller %s", stage.Name, sizes[0], gpu.GroupSizeParameter)
			}
			sizes = sizes[1:]
		}
	}
	return sizes[0], nil
}
