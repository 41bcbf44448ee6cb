package ethash

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/plugintest/conformance"
)

// openFirstDevice prefers a real GPU to an emulated one, and skips if the back end has no device.
func openFirstDevice(tb testing.TB, backend sdk.Backend, env sdk.Env) (sdk.Searcher, sdk.Device) {
	devices, err := backend.Devices()
	if err != nil && backend.Name() == sdk.OpenCL {
		tb.Skipf("%v; install pocl-opencl-icd to run OpenCL on the processor", err)
	} else if err != nil {
		tb.Skipf("needs a GPU; %v", err)
	}
	device := devices[max(slices.IndexFunc(devices, conformance.IsRealGPU), 0)]
	request := sdk.OpenRequest{DeviceID: device.ID, Threads: 1, Algorithm: plugin.Algorithms[0]}
	searcher := must(backend.Open(context.Background(), env, request))
	tb.Cleanup(func() {
		if err := searcher.Close(); err != nil {
			tb.Error(err)
		}
	})
	return searcher, device
}

// wrongHashes has a searcher hash some nonces, and counts those on which the reference disagrees.
func wrongHashes(tb testing.TB, searcher sdk.Searcher, env sdk.Env, setup sdk.Setup) int {
	const count = 8
	hash := must((&verifier{network: ethashNetwork}).reference(tb.Context(), env, setup))
	wrong := count
	for _, s := range must(searcher.Search(0, sdk.Work{Data: knownAnswer.Data, Count: count, Target: sdk.TargetOneIn(1)})) {
		if s.Equal(must(hash(sdk.Ethash.Input(knownAnswer.Data, s.Nonce)))) {
			wrong--
		}
	}
	return wrong
}

// watchedEnv closes the channel when the next dataset is ready.
func watchedEnv() (sdk.Env, <-chan struct{}) {
	env, ready := testEnv(), make(chan struct{})
	announce := sync.OnceFunc(func() { close(ready) })
	env.Log = hclog.New(&hclog.LoggerOptions{Level: hclog.Debug, Exclude: func(_ hclog.Level, message string, _ ...any) bool {
		if message == nextIsReady {
			announce()
		}
		return true
	}})
	return env, ready
}

func prepare(tb testing.TB, searcher sdk.Searcher, setup sdk.Setup) {
	tb.Helper()
	if err := searcher.Prepare(tb.Context(), setup); err != nil {
		tb.Fatal(err)
	}
}

func TestNextDatasetIsBuiltBesideSearches(t *testing.T) {
	t.Parallel()
	for _, backend := range plugin.Algorithms[0].Backends {
		t.Run(backend.Name(), func(t *testing.T) {
			t.Parallel()
			env, ready := watchedEnv()
			var steps atomic.Int32
			env.Progress = func(string, uint64, uint64) { steps.Add(1) }
			searcher, _ := openFirstDevice(t, backend, env)
			prepare(t, searcher, TinySetup(0))
			steps.Store(0)
			for deadline := time.After(5 * time.Minute); ready != nil; {
				select {
				case <-ready:
					ready = nil
				case <-deadline:
					t.Fatal("the next dataset was not built")
				case <-time.After(aheadPause * 3):
					if wrongHashes(t, searcher, env, TinySetup(0)) > 0 {
						t.Fatal("the current epoch's hashes went wrong")
					}
				}
			}
			prepare(t, searcher, TinySetup(1))
			if wrong := wrongHashes(t, searcher, env, TinySetup(1)); wrong > 0 || steps.Load() > 0 {
				t.Errorf("the change took %d steps, and %d hashes after it are wrong", steps.Load(), wrong)
			}
			prepare(t, searcher, TinySetup(0))
			if wrongHashes(t, searcher, env, TinySetup(0)) > 0 {
				t.Error("hashes are wrong after going back an epoch")
			}
		})
	}
}

// The host answers repeated invalid results by opening the device anew.
func TestCorruptDatasetIsCaughtAndRebuilt(t *testing.T) {
	env, request := testEnv(), cpu.Request{Level: cpu.Levels()[0], Threads: 1, Nonces: math.MaxUint64}
	env.CacheDir = t.TempDir()
	for _, corrupt := range []bool{true, false} {
		searcher := newCPUSearcher(env, ethereum, request)
		prepare(t, searcher, TinySetup(0))
		if dataset := searcher.current.storage.dataset; corrupt {
			clear(dataset[:len(dataset)/16])
		}
		if wrong := wrongHashes(t, searcher, env, TinySetup(0)); (wrong > 0) != corrupt {
			t.Errorf("%d wrong hashes; corrupted: %t", wrong, corrupt)
		}
		if err := searcher.Close(); err != nil || searcher.allocated.Load() != 0 {
			t.Errorf("closing left %d bytes (%v)", searcher.allocated.Load(), err)
		}
	}
}

// The job is short for the larger epoch and long for the smaller.
func TestShortJobBuildsNoDataset(t *testing.T) {
	env, nonces := testEnv(), uint64(tinyEpoch(9).datasetRows()/lightHashCost)
	for _, level := range cpu.Levels() {
		searcher := newCPUSearcher(env, ethereum, cpu.Request{Level: level, Threads: 1, Nonces: nonces})
		for i, n := range []uint8{9, 9, 10, 0, 9} {
			prepare(t, searcher, TinySetup(n))
			wrong, built := wrongHashes(t, searcher, env, TinySetup(n)), searcher.allocated.Load() > 0
			if wrong > 0 || built != (i >= 3) {
				t.Errorf("%s, set-up %d: %d wrong hashes; has a dataset: %t", level, i, wrong, built)
			}
		}
		if err := searcher.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestTooLittleGPUMemory(t *testing.T) {
	env := testEnv()
	env.Params = sdk.Params{gpu.MemoryLimitParameter: "64"}
	for _, backend := range gpu.Backends(gpuKernel(ethashNetwork)) {
		t.Run(backend.Name(), func(t *testing.T) {
			searcher, _ := openFirstDevice(t, backend, env)
			err := searcher.Prepare(t.Context(), atHeight(385*blocksPerSeed))
			if err == nil || errors.Is(err, sdk.ErrInvalid) || !strings.Contains(err.Error(), "4370588736 bytes are needed and 66") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestSplitDataset(t *testing.T) {
	size := ethereum.epochAt(385).datasetBytes()
	for largestBuffer, want := range map[uint64]uint64{size: 1, size - 1: 2, 1_950_000_000: 5, 1 << 30: 5, 1<<30 - 1: 0, 0: 0} {
		var parts uint64
		if partBits, err := splitDataset(size, largestBuffer); err == nil {
			partBytes := uint64(rowBytes) << partBits
			if parts = (size + partBytes - 1) / partBytes; min(partBytes, size) > largestBuffer {
				t.Errorf("a part of %d bytes does not fit in %d", partBytes, largestBuffer)
			}
		}
		if parts != want {
			t.Errorf("buffers of %d bytes: %d parts, want %d", largestBuffer, parts, want)
		}
	}
}
