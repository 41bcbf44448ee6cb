package device

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adit-miner/adit/sdk"
)

var gpuBackends = []string{sdk.CUDA, sdk.OpenCL}

// Request is the operator's choice of devices.
type Request struct {
	// Backend is empty for each device's best.
	Backend  string
	Selector Selector
}

// BackendsFor returns those that must be listed to answer the requests. Loading a driver is slow,
// but an index needs every GPU back end, to mean the same card under any of them.
func BackendsFor(requests ...Request) []string {
	return slices.DeleteFunc(slices.Clone(Backends), func(backend string) bool {
		return !slices.ContainsFunc(requests, func(r Request) bool {
			return slices.Contains(r.allowed(), backend) || r.Selector.hasIndex()
		})
	})
}

func (r Request) allowed() []string {
	switch {
	case r.Backend != "":
		return []string{r.Backend}
	case r.Selector.onlyCPU():
		return []string{sdk.CPU}
	}
	return Backends
}

// Select returns the devices that mine an algorithm, in index order, each with the views that the
// request allows. It says why a device is skipped, and why the processor stands in for the GPUs.
func (inventory Inventory) Select(request Request, algorithm sdk.Info, warn func(string)) ([]Device, error) {
	if request.Backend != "" && !slices.Contains(algorithm.BackendNames, request.Backend) {
		return nil, sdk.Invalidf("%s has no %s back end (it has: %s)", algorithm.Name(), request.Backend, strings.Join(algorithm.BackendNames, ", "))
	}
	wanted, err := inventory.wanted(request)
	if err != nil {
		return nil, err
	}
	var chosen []Device
	for _, device := range wanted {
		if _, usable := device.Through(algorithm.BackendNames...); usable {
			chosen = append(chosen, device)
		} else {
			warn(fmt.Sprintf("skipping device %s: %s has no %s back end", device, algorithm.Name(), strings.Join(device.Backends(), " or ")))
		}
	}
	if len(chosen) > 0 {
		return chosen, nil
	}
	reason := algorithm.Name() + " runs on none of the GPUs"
	if len(wanted) == 0 {
		reason = inventory.whyNoGPU()
	}
	processors := inventory.ofKind(sdk.Processor, algorithm.BackendNames)
	if request.Backend != "" || !request.Selector.IsDefault() || len(processors) == 0 {
		return nil, fmt.Errorf("no device can be used: %s", reason)
	}
	warn("using the CPU: " + reason)
	return processors, nil
}

// wanted returns the devices that a request names, whatever the algorithm.
func (inventory Inventory) wanted(request Request) ([]Device, error) {
	if reason, failed := inventory.Unavailable[request.Backend]; failed {
		return nil, fmt.Errorf("--backend %s: %s", request.Backend, reason)
	}
	named, err := inventory.named(request.Selector)
	if err != nil {
		return nil, err
	}
	if request.Selector.IsDefault() || request.Selector.all {
		named = append(named, inventory.defaults(request.Backend)...)
	}
	var wanted []Device
	for _, device := range inventory.Devices {
		if !slices.ContainsFunc(named, func(d Device) bool { return d.Index == device.Index }) {
			continue
		}
		allowed, found := device.Through(request.allowed()...)
		if !found {
			return nil, sdk.Invalidf("device %s has no %s back end", device, request.Backend)
		}
		if device.Preferred().Kind == sdk.EmulatedGPU && request.Backend == "" {
			return nil, sdk.Invalidf("device %s is emulated on the CPU; add --backend %s to use it", device, device.Preferred().Backend)
		}
		wanted = append(wanted, allowed)
	}
	return wanted, nil
}

func (inventory Inventory) named(selector Selector) ([]Device, error) {
	var named []Device
	for _, name := range slices.Concat(selector.keys, selector.identities) {
		i := slices.IndexFunc(inventory.Devices, func(d Device) bool {
			return d.Key() == name || slices.ContainsFunc(d.Views, func(view sdk.Device) bool { return Identifies(name, view) })
		})
		if i < 0 {
			return nil, sdk.Invalidf("there is no device %s; 'adit devices' lists them", name)
		}
		named = append(named, inventory.Devices[i])
	}
	return named, nil
}

// defaults returns the discrete GPUs or, of a back end that was asked for, the best kind it has.
func (inventory Inventory) defaults(backend string) []Device {
	if backend == "" {
		return inventory.ofKind(sdk.DiscreteGPU, gpuBackends)
	}
	for _, kind := range kindOrder {
		if devices := inventory.ofKind(kind, []string{backend}); len(devices) > 0 {
			return devices
		}
	}
	return nil
}

func (inventory Inventory) whyNoGPU() string {
	var reasons []string
	for _, backend := range gpuBackends {
		if reason, failed := inventory.Unavailable[backend]; failed {
			reasons = append(reasons, backend+": "+reason)
		}
	}
	for _, device := range inventory.ofKind(sdk.IntegratedGPU, gpuBackends) {
		reasons = append(reasons, "the integrated GPU needs -d "+device.Key())
	}
	if len(inventory.ofKind(sdk.EmulatedGPU, gpuBackends)) > 0 {
		reasons = append(reasons, "opencl: only emulated on the CPU")
	}
	if len(reasons) == 0 {
		return "no GPU was found"
	}
	return "no discrete GPU (" + strings.Join(reasons, "; ") + ")"
}

// Compare returns what a benchmark of an algorithm measures: for each back end, the devices that
// would mine with it. Unless the request names devices or a back end, the processor is among them.
func (inventory Inventory) Compare(request Request, algorithm sdk.Info, warn func(string)) ([][]Device, error) {
	devices, err := inventory.Select(request, algorithm, warn)
	if err != nil {
		return nil, err
	}
	if request.Backend == "" && request.Selector.IsDefault() && devices[0].Key() != cpuKey {
		devices = append(devices, inventory.ofKind(sdk.Processor, algorithm.BackendNames)...)
	}
	var rounds [][]Device
	for _, backend := range algorithm.BackendNames {
		var round []Device
		for _, device := range devices {
			if view, found := device.Through(backend); found {
				round = append(round, view)
			}
		}
		if len(round) > 0 {
			rounds = append(rounds, round)
		}
	}
	return rounds, nil
}
