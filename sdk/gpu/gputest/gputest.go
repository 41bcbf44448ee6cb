// Package gputest tries a kernel's plans on cards that are not at hand.
package gputest

import (
	"errors"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

// H100 is the card that the kernels are tuned on.
var H100 = Card{Model: "H100", Backend: sdk.CUDA, Units: 132, Free: 78 << 30, LargestBuffer: 80 << 30, MaxGroupSize: 1024, SharedBytes: 227<<10 - 256}

// Cards span the sizes in use. Under OpenCL, a buffer holds a quarter of the memory.
var Cards = []Card{
	H100,
	{Model: "GTX 1060", Backend: sdk.CUDA, Units: 10, Free: 2700 << 20, LargestBuffer: 3 << 30, MaxGroupSize: 1024, SharedBytes: 48<<10 - 256},
	{Model: "RTX 2060", Backend: sdk.CUDA, Units: 30, Free: 5 << 30, LargestBuffer: 6 << 30, MaxGroupSize: 1024, SharedBytes: 64<<10 - 256},
	{Model: "RTX 3070", Backend: sdk.OpenCL, Units: 46, Free: 7808 << 20, LargestBuffer: 2 << 30, MaxGroupSize: 256, SharedBytes: 48<<10 - 256},
	{Model: "RX 560", Backend: sdk.OpenCL, Units: 16, Free: 1760 << 20, LargestBuffer: 512 << 20, MaxGroupSize: 256, SharedBytes: 32<<10 - 256},
	{Model: "RX 570", Backend: sdk.OpenCL, Units: 32, Free: 3776 << 20, LargestBuffer: 1 << 30, MaxGroupSize: 256, SharedBytes: 64<<10 - 256},
	{Model: "Vega 56", Backend: sdk.OpenCL, Units: 56, Free: 7808 << 20, LargestBuffer: 2 << 30, MaxGroupSize: 256, SharedBytes: 64<<10 - 256},
}

// OpenKernel opens a kernel that has these plans. The environment needs no Log or Progress.
func (c Card) OpenKernel(t *testing.T, env sdk.Env, plans func(*gpu.Device) ([]gpu.Plan, error)) (sdk.Searcher, error) {
	env.Log = hclog.NewNullLogger()
	if env.Progress == nil {
		env.Progress = func(string, uint64, uint64) {}
	}
	kernel := gpu.Kernel{Source: gpu.Source{Files: fstest.MapFS{"empty.cl": {}}, Main: "empty.cl"}, Plans: plans}
	request := sdk.OpenRequest{Algorithm: sdk.Algorithm{Info: sdk.Info{Names: []string{"test"}}}}
	return gpu.Backend(c, kernel).Open(t.Context(), env, request)
}

// Plans returns the kernel's plans that the card can launch, or the reason why it will not open.
// It fails the test if one of them cannot have its memory.
func (c Card) Plans(t *testing.T, kernel gpu.Kernel, params sdk.Params) ([]gpu.Plan, error) {
	t.Helper()
	env := sdk.Env{Params: params}
	var offered, launched []gpu.Plan
	_, err := c.OpenKernel(t, env, func(device *gpu.Device) (_ []gpu.Plan, err error) {
		offered, err = kernel.Plans(device)
		return offered, err
	})
	for _, plan := range offered {
		searcher, err := c.OpenKernel(t, env, func(*gpu.Device) ([]gpu.Plan, error) { return []gpu.Plan{plan}, nil })
		if errors.Is(err, sdk.ErrInvalid) {
			continue
		}
		if err == nil {
			_, err = searcher.Search(0, sdk.Work{Count: searcher.Shape().Granule})
		}
		if err != nil {
			t.Errorf("%s with %v: %s: %v", c.Model, params, plan, err)
		}
		launched = append(launched, plan)
	}
	return launched, err
}
