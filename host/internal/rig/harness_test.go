package rig_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/failover"
	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/host/internal/supervisor"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

const (
	deadline = time.Minute
	// A device of the usual speed finds about 40 shares a second at the usual period.
	usualSpeed  = 1e7
	usualPeriod = 1 << 18
	// shortStall is for tests that wait for the watchdog. They allow for its firing once too often.
	shortStall = time.Second
)

// harness runs a rig of fake devices, and checks at the end what must hold for any run.
type harness struct {
	*rig.Rig
	t      *testing.T
	dir    string
	timing supervisor.Timing
	log    hclog.Logger
	cancel context.CancelFunc
	wait   func() error
}

func newHarness(t *testing.T) *harness {
	t.Parallel()
	return newSerialHarness(t)
}

func newSerialHarness(t *testing.T) *harness {
	h := &harness{t: t, dir: t.TempDir(), timing: supervisor.Timing{
		Stall: deadline, SlowBatch: deadline, Restart: time.Millisecond, Stable: time.Hour, Probation: 100 * time.Millisecond,
		Standstill: time.Hour, Drain: deadline,
	}}
	file, err := os.Create(filepath.Join(h.dir, "log"))
	h.must(err)
	h.log = hclog.New(&hclog.LoggerOptions{Level: hclog.Debug, Output: file})
	t.Cleanup(func() {
		file.Close()
		if log := h.read("log"); t.Failed() {
			t.Logf("the log ends:\n%s", log[max(len(log)-8000, 0):])
		}
	})
	return h
}

func (h *harness) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *harness) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(h.dir, name))
	return string(text)
}

func (h *harness) write(name, text string) {
	draft := filepath.Join(h.dir, "draft")
	h.must(os.WriteFile(draft, []byte(text), 0o600))
	h.must(os.Rename(draft, filepath.Join(h.dir, name)))
}

// once orders a fault for one process of the first plugin version, and always for all of them.
func (h *harness) once(subject, fault string)   { h.write("1-"+subject+".once", fault) }
func (h *harness) always(subject, fault string) { h.write("1-"+subject+".always", fault) }

func (h *harness) algorithm(name, version string, period uint64) rig.Algorithm {
	self, err := os.Executable()
	h.must(err)
	return rig.Algorithm{
		Info: fakeInfo(name), Plugin: "fake", Version: version, CacheDir: h.dir,
		// The race detector would hold up each plugin's exit for a second.
		Command: client.Command{Path: self, Args: []string{pluginArgument, version}, Env: []string{"GORACE=atexit_sleep_ms=0"}},
		Params:  sdk.Params{"period": strconv.FormatUint(period, 10)},
	}
}

// pool returns a pool that holds the endless job "a", and its configuration.
func (h *harness) pool(name string, period uint64) (*fakePool, rig.Pool) {
	pool := &fakePool{
		t: h.t, name: name, period: period,
		live: map[chan struct{}]func(source.Job){}, shares: map[string]bool{}, byJob: map[string]int{},
	}
	pool.send(endless("a"))
	options, err := source.ParseURL(name + ":secret@" + name + ".invalid:3333")
	h.must(err)
	return pool, rig.Pool{Options: options, Source: pool, Algorithm: h.algorithm("fake", "1", period)}
}

// gpus returns devices called gpu0, gpu1 and so on, which CUDA and OpenCL both see.
func gpus(speeds ...float64) []rig.Device {
	devices := make([]rig.Device, len(speeds))
	for i, speed := range speeds {
		id := fmt.Sprintf("gpu%d@%.0f", i, speed)
		devices[i] = rig.Device{Index: i, Views: []sdk.Device{{Backend: sdk.CUDA, ID: id}, {Backend: sdk.OpenCL, ID: id}}}
	}
	return devices
}

func (h *harness) start(devices []rig.Device, pools ...rig.Pool) {
	var err error
	h.Rig, err = rig.New(rig.Config{
		Pools: pools, Devices: devices, Timing: h.timing, Log: h.log,
		Failover: failover.Config{RetryPause: 20 * time.Millisecond},
	})
	h.must(err)
	var ctx context.Context
	ctx, h.cancel = context.WithCancel(context.Background())
	result := make(chan error, 1)
	go func() { result <- h.Run(ctx) }()
	h.wait = sync.OnceValue(func() error {
		select {
		case err := <-result:
			return err
		case <-time.After(2 * deadline):
			panic(h.t.Name() + ": the rig did not stop")
		}
	})
	h.t.Cleanup(func() {
		h.cancel()
		_ = h.wait()
		if shares := h.Snapshot().Shares; shares.Pending() != 0 {
			h.t.Errorf("not every solution is accounted for: %+v", shares)
		}
		h.checkNoNonceRepeats()
	})
}

// mine starts one pool and some devices of the usual speed.
func (h *harness) mine(devices int) *fakePool {
	pool, config := h.pool("main", usualPeriod)
	h.start(gpus(slices.Repeat([]float64{usualSpeed}, devices)...), config)
	return pool
}

func (h *harness) stop() state.Snapshot {
	h.t.Helper()
	h.cancel()
	h.must(h.wait())
	return h.Snapshot()
}

func (h *harness) await(what string, holds func(state.Snapshot) bool) state.Snapshot {
	h.t.Helper()
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		snapshot := h.Snapshot()
		if holds(snapshot) {
			return snapshot
		}
		if time.Since(began) > deadline {
			h.t.Fatalf("still waiting for %s:\n%+v", what, snapshot)
		}
	}
}

func (h *harness) awaitDevice(index int, what string, holds func(state.Device) bool) state.Device {
	h.t.Helper()
	return h.await(fmt.Sprintf("%s on device %d", what, index), func(s state.Snapshot) bool { return holds(s.Devices[index]) }).Devices[index]
}

func (h *harness) awaitStatus(index int, status state.Status) state.Device {
	h.t.Helper()
	return h.awaitDevice(index, string(status), func(d state.Device) bool { return d.Status == status })
}

// awaitShares waits for a device to have a few more shares accepted.
func (h *harness) awaitShares(index int) state.Device {
	h.t.Helper()
	before := h.Snapshot().Devices[index].Accepted
	return h.awaitDevice(index, "shares", func(d state.Device) bool { return d.Accepted >= before+3 })
}

func (h *harness) awaitJob(pool *fakePool, job string) {
	h.t.Helper()
	before := pool.received(job)
	h.await("shares of job "+job+" at "+pool.name, func(state.Snapshot) bool { return pool.received(job) >= before+3 })
}

func (h *harness) wantLogged(text string) {
	h.t.Helper()
	h.wantIn(h.read("log"), text)
}

func (h *harness) wantIn(text, part string) {
	h.t.Helper()
	if !strings.Contains(text, part) {
		h.t.Errorf("%q is not in %.300q", part, text)
	}
}

// batch is a line of the journal: nonces that a device began on.
type batch struct {
	device, data string
	start, count uint64
}

func (h *harness) batches() []batch {
	var batches []batch
	for line := range strings.Lines(h.read("journal")) {
		var b batch
		if _, err := fmt.Sscanf(line, "searched %s %s %d %d\n", &b.device, &b.data, &b.start, &b.count); err == nil {
			batches = append(batches, b)
		}
	}
	return batches
}

func (h *harness) checkNoNonceRepeats() {
	batches := h.batches()
	slices.SortFunc(batches, func(a, b batch) int { return cmp.Or(cmp.Compare(a.data, b.data), cmp.Compare(a.start, b.start)) })
	for i := 1; i < len(batches); i++ {
		if a, b := batches[i-1], batches[i]; a.data == b.data && a.start+a.count > b.start {
			h.t.Errorf("nonces were searched twice: %+v and %+v", a, b)
			return
		}
	}
}
