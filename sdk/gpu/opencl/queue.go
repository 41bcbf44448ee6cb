package opencl

import (
	"cmp"
	"errors"
	"time"

	"github.com/adit-miner/adit/sdk/gpu/driver"
)

const (
	// pollInterval is the least that Go sleeps in practice.
	pollInterval = time.Millisecond
	// longestNap bounds the delay when a short launch follows long ones.
	longestNap = 20 * time.Millisecond
)

type queue struct {
	handle handle
	// launched is the event of the last launch, until that has been waited for.
	launched handle
	// expected is about how long the last wait took.
	expected time.Duration
}

func (c *context) NewQueue() (driver.Queue, error) {
	var s status
	q := &queue{handle: cl.CreateCommandQueue(c.handle, c.card.handle, 0, &s)}
	return q, s.check("creating a queue")
}

func (q *queue) Launch(entry driver.Function, grid driver.Grid, args ...any) error {
	values, err := driver.Arguments(args)
	if err != nil {
		return err
	}
	f := entry.(*function)
	f.arguments.Lock()
	defer f.arguments.Unlock()
	var s status
	for i, value := range values {
		s = cmp.Or(s, cl.SetKernelArg(f.handle, uint32(i), uintptr(len(value)), &value[0]))
	}
	if grid.SharedBytes > 0 {
		s = cmp.Or(s, cl.SetKernelArg(f.handle, uint32(len(values)), uintptr(grid.SharedBytes), nil))
	}
	if err := s.check("passing a kernel its arguments"); err != nil {
		return err
	}
	q.forgetLaunch()
	global, local := uintptr(grid.Groups*grid.GroupSize), uintptr(grid.GroupSize)
	return cmp.Or(
		cl.EnqueueNDRangeKernel(q.handle, f.handle, 1, nil, &global, &local, 0, nil, &q.launched),
		cl.Flush(q.handle),
	).check("launching a kernel")
}

func (q *queue) forgetLaunch() {
	if q.launched != 0 {
		cl.ReleaseEvent(q.launched)
		q.launched = 0
	}
}

// Wait sleeps and polls, because NVIDIA's own waits keep a core busy.
func (q *queue) Wait() error {
	if q.launched == 0 {
		return nil
	}
	defer q.forgetLaunch()
	began := time.Now()
	for {
		busyUntil := time.Since(began)
		time.Sleep(nap(q.expected - busyUntil))
		// The state counts down to 0, which is done. Below that it is an error code.
		state, ok := query[status](cl.GetEventInfo, q.launched, eventExecutionStatus)
		if !ok {
			return errors.New("running a kernel: the driver has lost the launch")
		} else if state <= 0 {
			// The launch ended at some time in that nap.
			q.expected = (busyUntil + time.Since(began)) / 2
			return state.check("running a kernel")
		}
	}
}

// nap returns the time to the next poll. They come thickest around the expected end of a launch.
func nap(untilExpected time.Duration) time.Duration {
	return min(max(untilExpected*7/8, -untilExpected/8, pollInterval), longestNap)
}

func (q *queue) Write(buffer driver.Buffer, offset uint64, data []byte) error {
	return q.copy(cl.EnqueueWriteBuffer, "writing to the device", buffer, offset, data)
}

func (q *queue) Read(buffer driver.Buffer, offset uint64, data []byte) error {
	return q.copy(cl.EnqueueReadBuffer, "reading from the device", buffer, offset, data)
}

func (q *queue) copy(enqueue copyFunc, doing string, buffer driver.Buffer, offset uint64, data []byte) error {
	if err := q.Wait(); err != nil || len(data) == 0 {
		return err
	}
	const blocking = 1
	return enqueue(q.handle, handle(buffer.Handle), blocking, offset, uint64(len(data)), data, 0, nil, nil).check(doing)
}

func (q *queue) Close() error {
	return errors.Join(q.Wait(), cl.ReleaseCommandQueue(q.handle).check("closing a queue"))
}
