package ethash

import (
	"context"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen kernels/ethash.cl

//go:embed kernels
var kernels embed.FS

const (
	// teamSize is the number of threads that read a row together.
	teamSize = 8
	// maxParts is enough for any dataset that fits the card, since OpenCL lets a buffer have a
	// quarter of the memory, and a part is the power of two below that.
	maxParts = 8
	// wholeTable is the part size, as a power of two, of a table that is in one buffer.
	wholeTable = 31

	usualGroupSize = 128
)

func gpuKernel(network networkChoice) gpu.Kernel {
	return gpu.Kernel{
		Source:    gpu.Source{Files: kernels, Main: "kernels/ethash.cl"},
		ExtraSize: 32,
		Plans:     plans,
		Attach: func(_ context.Context, device *gpu.Device) (gpu.Launcher, error) {
			return newGPULauncher(device, network(device.Env.Params))
		},
	}
}

func plans(device *gpu.Device) ([]gpu.Plan, error) {
	if err := device.CheckTeamSize(teamSize); err != nil {
		return nil, err
	}
	var plans []gpu.Plan
	for _, groupSize := range device.Env.Params.Choices(gpu.GroupSizeParameter, usualGroupSize, 64) {
		plans = append(plans, gpu.Plan{
			Entry: "search", GroupSize: groupSize, SharedBytes: exchangeBytes(groupSize),
			// Unless the operator limits a launch, its duration does.
			MaxBatch: uint64(device.Env.Params.Int(gpu.GroupsPerUnitParameter) * device.Units * groupSize),
		})
	}
	return plans, nil
}

// exchangeBytes is the size of the kernels' Exchange.
func exchangeBytes(groupSize int) int { return 8*maxParts + groupSize*(itemBytes+8+4) }

// table encodes the kernels' Table.
func table(entries uint32, partBits int) []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, []uint32{entries, uint32(1 << 32 / uint64(entries)), uint32(partBits)})
	return encoded
}

type gpuLauncher struct {
	datasets[*gpuStorage]
	device        *gpu.Device
	search, build driver.Function
	// queue is for building, which happens for one dataset at a time.
	queue driver.Queue
}

func newGPULauncher(device *gpu.Device, network network) (l *gpuLauncher, err error) {
	l = &gpuLauncher{device: device}
	l.env, l.network, l.site = device.Env, network, l
	if l.search, err = device.Function("search"); err != nil {
		return nil, err
	}
	if l.build, err = device.Function("build_dataset"); err != nil {
		return nil, err
	}
	l.queue, err = device.NewQueue()
	return l, err
}

func (l *gpuLauncher) Launch(batch gpu.Batch) error {
	return batch.Search(l.search, l.current.storage.searchArgs...)
}

func (l *gpuLauncher) freeBytes() (uint64, error) {
	free, _, err := l.device.Memory()
	return free, err
}

func (l *gpuLauncher) allocate(e epoch) (*gpuStorage, error) {
	_, largestBuffer, err := l.device.Memory()
	if err != nil {
		return nil, err
	}
	partBits, err := splitDataset(e.datasetBytes(), largestBuffer)
	if err != nil {
		return nil, err
	}
	s := &gpuStorage{launcher: l, partBits: partBits, cacheTable: table(e.cacheItems(), wholeTable)}
	s.cache, err = l.device.Alloc(e.cacheBytes())
	for i, left := 0, e.datasetBytes(); left > 0 && err == nil; i++ {
		s.parts[i], err = l.device.Alloc(min(left, rowBytes<<partBits))
		left -= s.parts[i].Size
	}
	if err != nil {
		return nil, errors.Join(err, s.free())
	}
	s.searchArgs = []any{table(e.datasetRows(), partBits)}
	for _, part := range s.parts {
		s.searchArgs = append(s.searchArgs, part)
	}
	return s, nil
}

// splitDataset returns the rows in each part of a dataset, as a power of two.
func splitDataset(size, largestBuffer uint64) (partBits int, err error) {
	if size <= largestBuffer {
		return wholeTable, nil
	}
	partBits = max(bits.Len64(largestBuffer/rowBytes)-1, 0)
	if size > maxParts*rowBytes<<partBits {
		return 0, fmt.Errorf("%d bytes do not fit in %d buffers when the largest can have %d", size, maxParts, largestBuffer)
	}
	return partBits, nil
}

type gpuStorage struct {
	launcher   *gpuLauncher
	cache      driver.Buffer
	cacheTable []byte
	// The parts that are not needed are null.
	parts      [maxParts]driver.Buffer
	partBits   int
	searchArgs []any
}

func (s *gpuStorage) loadCache(c cache) error { return s.launcher.queue.Write(s.cache, 0, c) }

func (s *gpuStorage) build(first, count uint32, _ bool) error {
	l := s.launcher
	groupSize := min(usualGroupSize, l.build.MaxGroupSize()/teamSize*teamSize)
	plan := gpu.Plan{GroupSize: groupSize, SharedBytes: exchangeBytes(groupSize)}
	partItems := uint64(rowBytes/itemBytes) << s.partBits
	for start, end := uint64(first), uint64(first+count); start < end; {
		part, offset := s.parts[start/partItems], start%partItems
		items := min(end-start, partItems-offset)
		err := l.queue.Launch(l.build, plan.Grid(items), part, uint32(offset), uint32(start), uint32(items), s.cacheTable, s.cache)
		if err != nil {
			return err
		}
		start += items
	}
	return l.queue.Wait()
}

func (s *gpuStorage) free() error {
	err := s.launcher.device.Free(s.cache)
	for _, part := range s.parts {
		err = errors.Join(err, s.launcher.device.Free(part))
	}
	return err
}
