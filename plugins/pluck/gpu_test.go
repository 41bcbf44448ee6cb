package pluck

import (
	"reflect"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/adit-miner/adit/plugins/pluck/internal/layout"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/plugintest"
	"github.com/adit-miner/adit/sdk/plugintest/conformance"
)

// Only tuning leads to these plans, so the other tests never meet them.
func TestConformanceInTwoLaunches(t *testing.T) {
	split := kernel
	split.Plans = func(device *gpu.Device) ([]gpu.Plan, error) {
		all, err := plans(device)
		return slices.DeleteFunc(all, func(plan gpu.Plan) bool { return plan.Args[1] == unsplit }), err
	}
	plugin := Plugin()
	plugin.Algorithms[0].Backends = gpu.Backends(split)
	plugintest.Run(t, plugin)
}

// One launch takes the whole range, so an offset that wrapped would mix the last hashes' memory
// with the first ones'.
func TestScratchPast4GiB(t *testing.T) {
	const hashes, hashesPerGroup = 1<<32/layout.MemorySize + 2048, 32
	work := sdk.Work{Data: knownAnswer.Data, Count: hashes, Target: sdk.TargetOneIn(40)}
	plugin, err := client.InProcess(t.Context(), Plugin(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer plugin.Close()
	reference := sync.OnceValues(func() ([]sdk.Solution, error) {
		info := sdk.Info{Family: sdk.Header, DigestOrder: sdk.LittleEndian}
		return plugin.ReferenceSearch(t.Context(), client.Selection{Algorithm: "pluck"}, info, work)
	})

	for _, backend := range []string{sdk.CUDA, sdk.OpenCL} {
		t.Run(backend, func(t *testing.T) {
			selection := client.Selection{Algorithm: "pluck", Backend: backend}
			inventory, err := plugin.Devices(t.Context(), selection)
			if err != nil {
				t.Fatal(err)
			}
			large := slices.IndexFunc(inventory.Devices, func(d sdk.Device) bool { return conformance.IsRealGPU(d) && d.MemoryBytes >= 32<<30 })
			if large < 0 {
				t.Skip("needs a GPU with 32 GiB")
			}
			device := inventory.Devices[large]
			selection.Params = sdk.Params{
				gpu.GroupSizeParameter:     strconv.Itoa(hashesPerGroup * teamSize),
				gpu.GroupsPerUnitParameter: strconv.Itoa(hashes/hashesPerGroup/device.Units + 1),
			}
			stream, err := plugin.Mine(t.Context(), client.MineOptions{Selection: selection, DeviceID: device.ID, SkipTuning: true})
			if err != nil {
				t.Fatal(err)
			}
			defer stream.Close()
			got, err := stream.Search(client.Assignment{Work: work})
			if err != nil {
				t.Fatal(err)
			}
			if want, err := reference(); err != nil || len(want) == 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("the device's %d winners are not the reference's %d (%v)", len(got), len(want), err)
			}
		})
	}
}
