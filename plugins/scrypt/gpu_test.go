package scrypt

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/gpu/gputest"
)

func TestPlansFitEveryCard(t *testing.T) {
	for _, card := range gputest.Cards {
		for _, n := range []string{"32", "1024", "16384", "1048576"} {
			for _, limits := range []sdk.Params{
				{},
				{"memory-limit": "384"},
				{"memory-limit": "1536"},
				{"buffer-limit": "128"},
				{"group-size": "8", "groups-per-unit": "4096"},
				{"group-size": "128"},
				{"lookup-gap": "31"},
				{"lookup-gap": "32"},
			} {
				params := sdk.Params{"n": n}
				maps.Copy(params, limits)
				plans, err := card.Plans(t, kernel, params)
				if err != nil {
					t.Errorf("%s with %v: %v", card.Model, params, err)
				}
				for _, plan := range plans {
					checkBounds(t, plan)
				}
			}
		}
	}
}

// checkBounds compares a plan's memory with what the kernel reaches for, given the plan's arguments.
func checkBounds(t *testing.T, plan gpu.Plan) {
	t.Helper()
	rows := uint64(plan.Args[0])
	if plan.Entry != "search" {
		rows = uint64(plan.Args[2]) / uint64(plan.Groups*plan.GroupSize)
	}
	if rows*maxGap < uint64(plan.Args[0]) || plan.ScratchBytes < uint64(plan.Groups*plan.GroupSize)*rows*128 || plan.SharedBytes < plan.GroupSize*9*16 {
		t.Errorf("%s overruns its %d bytes of scratch or its shared memory", plan, plan.ScratchBytes)
	}
}

func TestFirstPlan(t *testing.T) {
	for _, test := range []struct {
		params sdk.Params
		want   string
	}{
		{sdk.Params{"n": "1024"}, "search 3x528x128 shared=18432 args=[1024]"},
		{sdk.Params{"n": "1024", "buffer-limit": "4096"}, "search 7x226x128 shared=18432 args=[1024]"},
		{sdk.Params{"n": "1024", "memory-limit": "2048"}, "search_with_gap 2x264x64 shared=9216 args=[1024 1024 8245248]"},
		{sdk.Params{"n": "1048576"}, "search_with_wide_gap 2x152x32 shared=4608 args=[1048576 1048576 318767104]"},
	} {
		if plans, err := gputest.H100.Plans(t, kernel, test.params); err != nil || plans[0].String() != test.want {
			t.Errorf("%v gives %v (%v), want %s first", test.params, plans, err, test.want)
		}
	}
}

func TestIntegratedGPULeavesMemoryToTheSystem(t *testing.T) {
	card := gputest.Card{Kind: sdk.IntegratedGPU, Units: 96, Free: 14 << 30, LargestBuffer: 4 << 30, MaxGroupSize: 256, SharedBytes: 64 << 10}
	for mostGiB, params := range map[uint64]sdk.Params{7: {"n": "1024"}, 12: {"n": "1024", "memory-limit": "12288"}} {
		plans, err := card.Plans(t, kernel, params)
		if err != nil {
			t.Fatal(err)
		}
		if used := uint64(plans[0].Lanes) * plans[0].ScratchBytes; used>>30 != mostGiB-1 {
			t.Errorf("%v takes %d bytes, want just under %d GiB", params, used, mostGiB)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for cause, params := range map[string]sdk.Params{
		"268435456 bytes are needed and 102760448 are free":      {"n": "1048576", "memory-limit": "100"},
		"134217728 bytes are needed and a buffer holds 67108864": {"n": "1048576", "buffer-limit": "64"},
		"4194304 bytes are needed and a buffer holds 1048576":    {"n": "1024", "buffer-limit": "1", "lookup-gap": "1"},
	} {
		if _, err := gputest.H100.Plans(t, kernel, params); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v gives %v, want %q", params, err, cause)
		}
	}
	if _, err := gputest.H100.Plans(t, kernel, sdk.Params{"n": "1024", "group-size": "12"}); !errors.Is(err, sdk.ErrInvalid) {
		t.Errorf("a group with half a team gives %v", err)
	}
}

// OpenCL cannot see that another program holds three quarters of this card.
func TestSharedCardGetsASmallerPlan(t *testing.T) {
	card := gputest.H100
	card.Withheld = card.Free / 4 * 3
	searcher, err := card.OpenKernel(t, sdk.Env{Params: sdk.Params{"n": "16384"}}, plans)
	if err != nil {
		t.Fatal(err)
	}
	if shape := searcher.Shape(); uint64(shape.Lanes)*shape.Granule < 4096 {
		t.Errorf("only %d lanes of %d hashes", shape.Lanes, shape.Granule)
	}
}
