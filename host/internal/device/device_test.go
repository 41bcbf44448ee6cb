package device

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/adit-miner/adit/sdk"
)

const secondUUID = "22222222-aaaa-bbbb-cccc-000000000002"

func card(name, pci string, kind sdk.DeviceKind) sdk.Device {
	return sdk.Device{ID: pci, Name: name, Kind: kind, PCIAddress: pci}
}

var (
	first      = card("first", "0000:01:00.0", sdk.DiscreteGPU)
	radeon     = card("radeon", "0000:05:00.0", sdk.DiscreteGPU)
	second     = sdk.Device{ID: "0000:0a:00.0", Name: "second", Kind: sdk.DiscreteGPU, PCIAddress: "0000:0a:00.0", UUID: secondUUID}
	integrated = card("integrated", "0000:00:02.0", sdk.IntegratedGPU)
	emulated   = sdk.Device{ID: "pocl", Name: "emulated", Kind: sdk.EmulatedGPU}
	processor  = sdk.Device{ID: "cpu", Name: "processor", Kind: sdk.Processor}
)

// machine holds each back end's devices, in its own order.
type machine map[string][]sdk.Device

var (
	mixedRig = machine{
		sdk.CUDA:   {second, first},
		sdk.OpenCL: {emulated, integrated, first, {ID: secondUUID, Name: "second", Kind: sdk.DiscreteGPU, UUID: secondUUID}, radeon, radeon},
		sdk.CPU:    {processor},
	}
	laptop   = machine{sdk.OpenCL: {emulated, integrated}, sdk.CPU: {processor}}
	runner   = machine{sdk.OpenCL: {emulated}, sdk.CPU: {processor}}
	anywhere = sdk.Info{Names: []string{"any"}, BackendNames: Backends}
)

func (m machine) list(_ context.Context, backend string) ([]sdk.Device, error) {
	views := slices.Clone(m[backend])
	if views == nil {
		return nil, errors.New("no driver")
	}
	for i := range views {
		views[i].Backend = backend
	}
	return views, nil
}

func describe(devices []Device) string {
	var words []string
	for _, d := range devices {
		words = append(words, d.Key()+"="+d.Preferred().Name+"/"+strings.Join(d.Backends(), "+"))
	}
	return strings.Join(words, " ")
}

func request(t *testing.T, backend, list string) Request {
	t.Helper()
	selector, err := ParseSelector(list)
	if err != nil {
		t.Fatal(err)
	}
	return Request{backend, selector}
}

func TestSelect(t *testing.T) {
	only := func(backends ...string) sdk.Info { return sdk.Info{Names: []string{"few"}, BackendNames: backends} }
	for _, c := range []struct {
		name          string
		machine       machine
		backend, list string
		algorithm     sdk.Info
		// want is the devices or the error, and warning is in the one line that is logged, if any.
		want, warning string
	}{
		{"each discrete card once", mixedRig, "", "", anywhere, "0=first/cuda+opencl 1=radeon/opencl 2=second/cuda+opencl", ""},
		{"index in PCI order", mixedRig, "", "2", anywhere, "2=second/cuda+opencl", ""},
		{"same index under one back end", mixedRig, "cuda", "2", anywhere, "2=second/cuda", ""},
		{"range, repeat and the CPU", mixedRig, "", "cpu, 1-2,1", anywhere, "1=radeon/opencl 2=second/cuda+opencl cpu=processor/cpu", ""},
		{"all and the CPU", laptop, "", "all,cpu", anywhere, "cpu=processor/cpu", ""},
		{"addresses", mixedRig, "", "00000000:0A:00.0,01:00", anywhere, "0=first/cuda+opencl 2=second/cuda+opencl", ""},
		{"UUID", mixedRig, "", "GPU-" + secondUUID, anywhere, "2=second/cuda+opencl", ""},
		{"OpenCL leaves out lesser kinds", mixedRig, "opencl", "", anywhere, "0=first/opencl 1=radeon/opencl 2=second/opencl", ""},
		{"card without a kernel", mixedRig, "", "", only(sdk.CUDA), "0=first/cuda+opencl 2=second/cuda+opencl", "skipping device 1 (radeon)"},
		{"no driver", runner, "", "", anywhere, "cpu=processor/cpu", "using the CPU: no discrete GPU (cuda: no driver; opencl: only emulated"},
		{"integrated is offered", laptop, "", "", anywhere, "cpu=processor/cpu", "-d 0"},
		{"integrated on request", laptop, "", "0", anywhere, "0=integrated/opencl", ""},
		{"emulated on request", runner, "opencl", "", anywhere, "0=emulated/opencl", ""},
		{"emulated by index alone", runner, "", "0", anywhere, "device 0 (emulated) is emulated on the CPU; add --backend opencl to use it", ""},
		{"back end without a driver", runner, "cuda", "", anywhere, "--backend cuda: no driver", ""},
		{"an index is never the CPU", runner, "", "1", anywhere, "there is no device 1; 'adit devices' lists them", ""},
		{"card of another make", mixedRig, "cuda", "1", anywhere, "device 1 (radeon) has no cuda back end", ""},
		{"back end that the plugin lacks", mixedRig, "cuda", "", only(sdk.CPU), "few has no cuda back end (it has: cpu)", ""},
		{"named card and no kernel", mixedRig, "", "1", only(sdk.CPU), "no device can be used: few runs on none of the GPUs", "skipping"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := request(t, c.backend, c.list)
			var warnings []string
			devices, err := List(t.Context(), c.machine.list, BackendsFor(r)).Select(r, c.algorithm, func(line string) { warnings = append(warnings, line) })
			got := describe(devices)
			if err != nil {
				got = err.Error()
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if len(warnings) != min(len(c.warning), 1) || !strings.Contains(strings.Join(warnings, ""), c.warning) {
				t.Errorf("warnings %q, want %q", warnings, c.warning)
			}
		})
	}
}

func TestOnlyTheBackendsNeededAreListed(t *testing.T) {
	for _, c := range [][3]string{
		{"cpu", "", "cpu"}, {"", "cpu", "cpu"}, {"cuda", "", "cuda"}, {"cuda", "01:00.0", "cuda"},
		{"cuda", "0", "cuda opencl cpu"}, {"", "", "cuda opencl cpu"},
	} {
		if got := strings.Join(BackendsFor(request(t, c[0], c[1])), " "); got != c[2] {
			t.Errorf("--backend %q -d %q lists %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestCompareTakesEveryBackend(t *testing.T) {
	rounds, err := List(t.Context(), mixedRig.list, Backends).Compare(Request{}, anywhere, func(line string) { t.Error(line) })
	want := []string{"0=first/cuda 2=second/cuda", "0=first/opencl 1=radeon/opencl 2=second/opencl", "cpu=processor/cpu"}
	if err != nil || !slices.EqualFunc(rounds, want, func(round []Device, want string) bool { return describe(round) == want }) {
		t.Errorf("got %v, %v", rounds, err)
	}
}

func TestBadSelectors(t *testing.T) {
	for _, list := range []string{"-1", "2-1", "0-9999", "0-", "gtx1070", "1.5", "0g:00.0", "GPU-2222"} {
		if _, err := ParseSelector(list); err == nil {
			t.Errorf("%q was accepted", list)
		}
	}
}
