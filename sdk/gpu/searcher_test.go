package gpu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu/driver"
	"github.com/adit-miner/adit/sdk/gpu/opencl"
)

// Each kernel's digest is zero but for its first word. A delay slows it, and `wrong` spoils it.
const testSource = `#include "search.h"
KERNEL search(const Job job, GLOBAL Results *results, GLOBAL u32 *scratch, u32 delay, u32 wrong) {
    FOR_EACH_NONCE(index, job) {
        for (volatile u32 i = 0; i < delay; i++) {}
        u32 digest[8] = {(u32)job.start + index + wrong};
        digest[7] = job.target[0] ? 0 : 1;
        report_little_endian(&job, results, index, digest);
    }
}`

func testPlan(delay, wrong uint32, scratchBytes uint64) Plan {
	return Plan{Entry: "search", GroupSize: 32, Groups: 2, ScratchBytes: scratchBytes, Args: []uint32{delay, wrong}}
}

func openOnOpenCL(t *testing.T, env sdk.Env, plans ...Plan) (*searcher, error) {
	t.Helper()
	devices, err := opencl.Driver{}.Devices()
	if err != nil {
		t.Skipf("%v; install pocl-opencl-icd to run OpenCL on the processor", err)
	}
	env.Log, env.Progress = hclog.NewNullLogger(), func(string, uint64, uint64) {}
	kernel := Kernel{
		Source: Source{Files: fstest.MapFS{"test.cl": file(testSource)}, Main: "test.cl"},
		Plans:  func(*Device) ([]Plan, error) { return plans, nil },
	}
	request := sdk.OpenRequest{DeviceID: devices[0].ID, Algorithm: sdk.Algorithm{Info: sdk.Info{Names: []string{"test"}}}}
	opened, err := Backend(opencl.Driver{}, kernel).Open(t.Context(), env, request)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() {
		if err := opened.Close(); err != nil {
			t.Error(err)
		}
	})
	return opened.(*searcher), nil
}

func TestOverflowingResultsAreSplitAndRerun(t *testing.T) {
	s, err := openOnOpenCL(t, sdk.Env{}, testPlan(0, 0, 4))
	if err != nil {
		t.Fatal(err)
	}
	for _, count := range []uint64{1, usualWinners, usualWinners + 1, resultsCapacity, 3*resultsCapacity + 1} {
		solutions, err := s.Search(0, sdk.Work{Start: 1000, Count: count, Target: sdk.TargetOneIn(1)})
		seen := map[uint64]bool{}
		for _, solution := range solutions {
			if uint64(binary.LittleEndian.Uint32(solution.Digest[:])) == solution.Nonce {
				seen[solution.Nonce] = true
			}
		}
		if err != nil || len(solutions) != len(seen) || uint64(len(seen)) != count {
			t.Errorf("%d nonces gave %d solutions, %d of them right and distinct (%v)", count, len(solutions), len(seen), err)
		}
	}
}

func TestTuningKeepsTheFastestPlanThatAgrees(t *testing.T) {
	slow, wrong, tooLarge, good := testPlan(2_000_000, 0, 4), testPlan(0, 1, 4), testPlan(1, 0, 2<<20), testPlan(100, 0, 4)
	env := sdk.Env{CacheDir: t.TempDir(), Params: sdk.Params{MemoryLimitParameter: "2"}}
	s, err := openOnOpenCL(t, env, slow, wrong, tooLarge, good)
	if err != nil {
		t.Fatal(err)
	}
	s.device.Kind = sdk.DiscreteGPU
	if err := s.Tune(t.Context(), sdk.Work{}); err != nil || s.plan.String() != good.String() {
		t.Fatalf("tuning chose %v (%v), want %v", s.plan, err, good)
	}
	if again, err := openOnOpenCL(t, env, slow, wrong, tooLarge, good); err != nil || !again.tuned || again.plan.String() != good.String() {
		t.Errorf("the next start did not use the cached plan (%v)", err)
	}
	env.Params = sdk.Params{MemoryLimitParameter: "3"}
	if other, err := openOnOpenCL(t, env, slow, wrong, tooLarge, good); err != nil || other.tuned {
		t.Errorf("other parameters used the cached plan (%v)", err)
	}
}

func TestTooLittleMemoryIsSaidInBytes(t *testing.T) {
	_, err := openOnOpenCL(t, sdk.Env{Params: sdk.Params{MemoryLimitParameter: "1"}}, testPlan(0, 0, 3<<20))
	if !errors.Is(err, driver.ErrOutOfMemory) || !strings.Contains(err.Error(), fmt.Sprint(3<<20, " bytes are needed")) {
		t.Errorf("got %v", err)
	}
}
