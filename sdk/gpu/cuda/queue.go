package cuda

import (
	"cmp"
	"runtime"
	"slices"
	"unsafe"

	"github.com/adit-miner/adit/sdk/gpu/driver"
)

// stagingSize is the most that one read moves at a time.
const stagingSize = 1 << 20

type queue struct {
	context *context
	stream  uintptr
	// staging is page-locked. A copy into ordinary memory would spin until the kernel ends.
	staging *byte
}

func (c *context) NewQueue() (driver.Queue, error) {
	q := &queue{context: c}
	return q, c.do("creating a stream", func() result {
		return cmp.Or(cu.StreamCreate(&q.stream, streamNonBlocking), cu.MemAllocHost(&q.staging, stagingSize))
	})
}

func (q *queue) Launch(entry driver.Function, grid driver.Grid, args ...any) error {
	values, err := driver.Arguments(args)
	if err != nil {
		return err
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	params := make([]unsafe.Pointer, len(values))
	for i, value := range values {
		params[i] = unsafe.Pointer(&value[0])
		pinner.Pin(params[i])
	}
	return q.context.do("launching a kernel", func() result {
		return cu.LaunchKernel(entry.(*function).handle,
			uint32(grid.Groups), 1, 1, uint32(grid.GroupSize), 1, 1, uint32(grid.SharedBytes), q.stream, params, 0)
	})
}

func (q *queue) Write(buffer driver.Buffer, offset uint64, data []byte) error {
	// The driver has copied ordinary memory out by the time that the call returns.
	return q.context.do("writing to the device", func() result {
		return cmp.Or(
			cu.MemcpyHtoDAsync(buffer.Handle+offset, data, uint64(len(data)), q.stream),
			cu.StreamSynchronize(q.stream),
		)
	})
}

func (q *queue) Read(buffer driver.Buffer, offset uint64, data []byte) error {
	staging := unsafe.Slice(q.staging, stagingSize)
	for part := range slices.Chunk(data, stagingSize) {
		err := q.context.do("running a kernel", func() result {
			return cmp.Or(
				cu.MemcpyDtoHAsync(staging, buffer.Handle+offset, uint64(len(part)), q.stream),
				cu.StreamSynchronize(q.stream),
			)
		})
		if err != nil {
			return err
		}
		offset += uint64(copy(part, staging))
	}
	return nil
}

func (q *queue) Wait() error {
	return q.context.do("running a kernel", func() result { return cu.StreamSynchronize(q.stream) })
}

func (q *queue) Close() error {
	return q.context.do("closing a stream", func() result {
		return cmp.Or(cu.StreamSynchronize(q.stream), cu.StreamDestroy(q.stream), cu.MemFreeHost(q.staging))
	})
}
