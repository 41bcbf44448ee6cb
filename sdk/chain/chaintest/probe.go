package chaintest

import (
	"context"
	"encoding/binary"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/gpu/cuda"
	"github.com/adit-miner/adit/sdk/gpu/driver"
	"github.com/adit-miner/adit/sdk/gpu/opencl"
)

var drivers = []driver.Driver{cuda.Driver{}, opencl.Driver{}}

// timedRepeats of a launch make the wait for its end a small part of the time.
const timedRepeats = 8

// Benchmark reports the nanoseconds that each stage takes for a hash, on each back end.
func Benchmark(b *testing.B, c chain.Chain) {
	b.Run(sdk.CPU, func(b *testing.B) { timeRoutines(b, c) })
	for _, d := range drivers {
		b.Run(d.Name(), func(b *testing.B) {
			p := open(b, d, c)
			p.repeats = timedRepeats
			work := sdk.Work{Data: make([]byte, sdk.HeaderSize), Count: p.searcher.Shape().MaxBatch}
			spent := make([][]time.Duration, len(c.Stages()))
			for b.Loop() {
				began := time.Now()
				p.search(b, work, func(stage int, batch gpu.Batch) error {
					err := batch.Queue.Wait()
					spent[stage], began = append(spent[stage], time.Since(began)), time.Now()
					return err
				})
			}
			for i, stage := range c.Stages() {
				b.ReportMetric(float64(slices.Min(spent[i]))/float64(timedRepeats*work.Count), stage.Name+"-ns/hash")
			}
		})
	}
}

// probe runs a chain's search as mining does, but with a look at the device after each stage.
type probe struct {
	gpu.Launcher
	searcher sdk.Searcher
	stages   int
	repeats  int
	observe  func(stage int, batch gpu.Batch) error
}

func open(t testing.TB, d driver.Driver, c chain.Chain) *probe {
	t.Helper()
	p := &probe{stages: len(c.Stages()), repeats: 1}
	kernel := c.Kernel()
	attach := kernel.Attach
	kernel.Attach = func(ctx context.Context, device *gpu.Device) (_ gpu.Launcher, err error) {
		p.Launcher, err = attach(ctx, device)
		return p, err
	}
	env := sdk.Env{Log: hclog.NewNullLogger(), Progress: func(string, uint64, uint64) {}}
	request := sdk.OpenRequest{DeviceID: findDevice(t, d).ID, Algorithm: c.Algorithm(sdk.Info{Names: []string{"chain"}})}
	var err error
	if p.searcher, err = gpu.Backend(d, kernel).Open(t.Context(), env, request); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.searcher.Close(); err != nil {
			t.Errorf("closing the device: %v", err)
		}
	})
	return p
}

// findDevice prefers a real GPU.
func findDevice(t testing.TB, d driver.Driver) sdk.Device {
	t.Helper()
	devices, err := d.Devices()
	switch i := slices.IndexFunc(devices, func(device sdk.Device) bool { return device.Kind != sdk.EmulatedGPU }); {
	case i >= 0:
		return devices[i]
	case os.Getenv("ADIT_REQUIRE_GPU") != "":
		t.Fatalf("ADIT_REQUIRE_GPU is set, and %s has no real GPU (%v)", d.Name(), err)
	case err != nil && d.Name() == sdk.OpenCL:
		t.Skipf("%v; install pocl-opencl-icd to run OpenCL on the processor", err)
	case err != nil:
		t.Skipf("needs a GPU; %v", err)
	}
	return devices[0]
}

func (p *probe) search(t testing.TB, work sdk.Work, observe func(stage int, batch gpu.Batch) error) {
	t.Helper()
	p.observe = observe
	if _, err := p.searcher.Search(0, work); err != nil {
		t.Fatal(err)
	}
}

// trace returns the header's value on the device after each stage.
func (p *probe) trace(t *testing.T, header []byte) (values []chain.Value) {
	t.Helper()
	// Some nonces come first, to move this one out of the first tile.
	nonce := uint64(binary.LittleEndian.Uint32(header[sdk.NonceOffset:]))
	index := min(nonce, chain.TileValues+5)
	p.search(t, sdk.Work{Data: header, Start: nonce - index, Count: index + 1}, func(_ int, batch gpu.Batch) error {
		const quarter = chain.ValueSize / 4
		tile := make([]byte, chain.TileValues*chain.ValueSize)
		err := batch.Queue.Read(batch.Scratch, index/chain.TileValues*uint64(len(tile)), tile)
		var value []byte
		for quarters := range slices.Chunk(tile, chain.TileValues*quarter) {
			value = append(value, quarters[index%chain.TileValues*quarter:][:quarter]...)
		}
		values = append(values, chain.Value(value))
		return err
	})
	return values
}

func (p *probe) Launch(batch gpu.Batch) error {
	observed := batch
	observed.Queue = &observedQueue{Queue: batch.Queue, probe: p, batch: batch}
	return p.Launcher.Launch(observed)
}

type observedQueue struct {
	driver.Queue
	probe    *probe
	batch    gpu.Batch
	launches int
}

func (q *observedQueue) Launch(function driver.Function, grid driver.Grid, args ...any) error {
	stage := q.launches
	q.launches++
	if stage == q.probe.stages {
		return q.Queue.Launch(function, grid, args...)
	}
	for range q.probe.repeats {
		if err := q.Queue.Launch(function, grid, args...); err != nil {
			return err
		}
	}
	return q.probe.observe(stage, q.batch)
}
