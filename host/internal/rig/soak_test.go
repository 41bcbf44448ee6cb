//go:build unix

package rig_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/pool"
	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/protocol"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

const (
	soakPeriod    = 1 << 28
	faultInterval = 150 * time.Millisecond
)

func TestStoppedProcessIsReplaced(t *testing.T) {
	h := newHarness(t)
	h.timing.Stall = shortStall
	h.mine(2)
	frozen := h.awaitShares(0)
	h.must(syscall.Kill(frozen.Pid, syscall.SIGSTOP))
	h.awaitShares(1)
	h.wantIn(h.awaitDevice(0, "the watchdog", restarted).LastFailure, "frozen")
	h.awaitShares(0)
	h.await("the frozen process to end", func(state.Snapshot) bool { return syscall.Kill(frozen.Pid, 0) != nil })
}

func TestSilentOpeningIsLeftAloneUntilItsProcessStops(t *testing.T) {
	h := newHarness(t)
	h.timing.Stall = 2 * shortStall
	h.always(sdk.CUDA, hang)
	h.mine(1)
	opening := h.awaitLeftAlone(state.Starting)
	h.always(sdk.CUDA, "")
	h.must(syscall.Kill(opening.Pid, syscall.SIGSTOP))
	h.awaitShares(0)
	h.wantLogged("frozen: no finished work and no progress for 2s")
}

// TestSoak mines over Stratum on two pools while faults rain on plugins and connections.
// ADIT_SOAK sets its length, such as 10m, and ADIT_SOAK_SEED the faults.
func TestSoak(t *testing.T) {
	h := newSerialHarness(t)
	length, err := time.ParseDuration(cmp.Or(os.Getenv("ADIT_SOAK"), "4s"))
	h.must(err)
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("ADIT_SOAK_SEED"), "1"), 10, 64)
	h.must(err)
	h.timing.Stall, h.timing.Stable, h.timing.Drain = shortStall, 0, 3*time.Second

	s := &soak{harness: h, random: rand.New(rand.NewPCG(seed, 0)), signalled: map[int]int{}}
	s.serve()
	s.serve()
	idle := measureUse()
	s.start(gpus(2e10, 2e9, 2e9, 4e8), s.configs...)

	s.awaitAllShares()
	s.rain(length / 4)
	warm := measureUse()
	s.rain(length * 3 / 4)
	// A connection that is no longer needed lingers, and a fault may still be in flight.
	s.awaitUse(warm, use{goroutines: 40, descriptors: 12, heapBytes: 3 << 20})
	end := s.stop()
	s.awaitUse(idle, use{goroutines: 2, descriptors: 2, heapBytes: 4 << 20})

	var accepted uint64
	for _, p := range s.pools {
		stats := p.Stats()
		accepted += stats.Accepted
		if stats.Duplicate != 0 || stats.Rejected != 0 {
			t.Errorf("a pool was sent bad shares: %+v", stats)
		}
	}
	// A share whose answer was lost with its connection is stale to the rig alone.
	if end.Invalid != 0 || end.Rejected != 0 || accepted < end.Accepted || accepted > end.Accepted+end.Stale {
		t.Errorf("the pools accepted %d shares, and the rig counts %+v", accepted, end.Shares)
	}
	t.Logf("seed %d, %d faults: %+v", seed, s.faults, end.Shares)
}

type soak struct {
	*harness
	random    *rand.Rand
	pools     []*pool.Pool
	listeners []*faultyListener
	configs   []rig.Pool
	faults    int
	// signalled holds each device's last process that was sent a signal, and may be gone.
	signalled map[int]int
}

func (s *soak) serve() {
	algorithm := s.algorithm("fake", "1", soakPeriod)
	p, err := pool.New(pool.Config{
		Algorithm: algorithm.Info,
		Hash: func(_ context.Context, _ sdk.Setup, input []byte) (sdk.Output, error) {
			return fakeHash(input, soakPeriod), nil
		},
		BlockInterval: 500 * time.Millisecond,
		Difficulty:    float64(soakPeriod) / (1 << 33),
		Log:           hclog.NewNullLogger(),
	})
	s.must(err)
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	listener := &faultyListener{Listener: socket}
	go func() { _ = p.Serve(s.t.Context(), listener) }()

	options, err := source.ParseURL("miner@" + socket.Addr().String())
	s.must(err)
	options.Timeout = 1500 * time.Millisecond
	stratum, err := protocol.New(options, algorithm.Info, source.Env{Log: s.log})
	s.must(err)
	s.pools, s.listeners = append(s.pools, p), append(s.listeners, listener)
	s.configs = append(s.configs, rig.Pool{Options: options, Source: stratum, Algorithm: algorithm})
}

// rain causes faults for a time, and then waits until every device has recovered.
func (s *soak) rain(length time.Duration) {
	for began := time.Now(); time.Since(began) < length; {
		s.fault()
		time.Sleep(faultInterval)
	}
	s.awaitAllShares()
}

func (s *soak) awaitAllShares() {
	for index := range s.Snapshot().Devices {
		s.awaitShares(index)
	}
}

func (s *soak) fault() {
	s.faults++
	devices := s.Snapshot().Devices
	device, which := devices[s.random.IntN(len(devices))], s.random.IntN(len(s.pools))
	switch s.random.IntN(16) {
	case 0, 1, 2, 3:
		s.signal(device, syscall.SIGKILL)
	case 4:
		s.signal(device, syscall.SIGSTOP)
	case 5:
		s.once(fmt.Sprint("gpu", device.Index), hang)
	case 6:
		s.once("reference", crash)
	case 7:
		s.once("reference", hang)
	case 8, 9, 10:
		s.listeners[which].each(func(c *faultyConn) { c.Close() })
	case 11:
		s.listeners[which].each(func(c *faultyConn) { c.stalled.Store(true) })
	case 12:
		s.must(s.SwitchPool(which))
	case 13:
		// An earlier fault may strike the replacement, which is then refused.
		_ = s.Replace(s.t.Context(), s.configs[0].Algorithm)
	default:
		s.must(s.Pause(device.ID, "soak"))
		time.Sleep(faultInterval)
		s.must(s.Resume(device.ID, "soak"))
	}
}

func (s *soak) signal(device state.Device, signal syscall.Signal) {
	if device.Status == state.Mining && device.Pid != 0 && s.signalled[device.Index] != device.Pid {
		s.signalled[device.Index] = device.Pid
		_ = syscall.Kill(device.Pid, signal)
	}
}

// faultyListener lets a test at the connections that it has accepted.
type faultyListener struct {
	net.Listener
	mu    sync.Mutex
	conns []*faultyConn
}

func (l *faultyListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns = append(l.conns, &faultyConn{Conn: conn})
	return l.conns[len(l.conns)-1], nil
}

// each spoils the connections that have not been spoiled yet.
func (l *faultyListener) each(spoil func(*faultyConn)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		spoil(conn)
	}
	l.conns = nil
}

// faultyConn stays open once it has stalled, but says nothing more.
type faultyConn struct {
	net.Conn
	stalled atomic.Bool
}

func (c *faultyConn) Write(data []byte) (int, error) {
	if c.stalled.Load() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

// use is what the test's process holds.
type use struct{ goroutines, descriptors, heapBytes int }

func measureUse() use {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	descriptors, _ := os.ReadDir("/dev/fd")
	return use{runtime.NumGoroutine(), len(descriptors), int(memory.HeapAlloc)}
}

func (s *soak) awaitUse(base, slack use) {
	s.t.Helper()
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		now := measureUse()
		if now.goroutines <= base.goroutines+slack.goroutines && now.descriptors <= base.descriptors+slack.descriptors &&
			now.heapBytes <= base.heapBytes+slack.heapBytes {
			s.t.Logf("in use: %+v, from %+v", now, base)
			return
		}
		if time.Since(began) > deadline {
			s.t.Fatalf("in use: %+v, up from %+v", now, base)
		}
	}
}
