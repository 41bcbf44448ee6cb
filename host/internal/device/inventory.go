// Package device merges what the back ends see into one numbered list of devices, and picks
// those that the operator asked for.
package device

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/adit-miner/adit/sdk"
)

// Backends are all the back ends, the preferred first.
var Backends = []string{sdk.CUDA, sdk.OpenCL, sdk.CPU}

// kindOrder numbers the discrete cards first, so that a processor's graphics never shift them.
var kindOrder = []sdk.DeviceKind{sdk.DiscreteGPU, sdk.IntegratedGPU, sdk.EmulatedGPU, sdk.Processor}

// Device is one piece of hardware.
type Device struct {
	// Index is the device's place in the inventory.
	Index int
	// Views are the device as each of its back ends sees it, the preferred first.
	Views []sdk.Device
}

// Key returns what selects the device with -d. The processor does not go by its index, which
// would be a GPU's if that had not dropped out.
func (d Device) Key() string { return Key(d.Index, d.Preferred()) }

// Key is [Device.Key] for one view.
func Key(index int, view sdk.Device) string {
	if view.Kind == sdk.Processor {
		return cpuKey
	}
	return strconv.Itoa(index)
}

// Label names a device shortly, as "cuda 0" or "cpu".
func Label(index int, view sdk.Device) string {
	if key := Key(index, view); key != view.Backend {
		return view.Backend + " " + key
	}
	return view.Backend
}

// Preferred returns the view that mines.
func (d Device) Preferred() sdk.Device { return d.Views[0] }

// Backends returns the names of the device's back ends.
func (d Device) Backends() []string {
	names := make([]string, len(d.Views))
	for i, view := range d.Views {
		names[i] = view.Backend
	}
	return names
}

// String names the device in messages.
func (d Device) String() string { return d.Key() + " (" + d.Preferred().Name + ")" }

// Through returns the device with only the views of those back ends, or false if it has none.
func (d Device) Through(backends ...string) (Device, bool) {
	d.Views = slices.DeleteFunc(slices.Clone(d.Views), func(view sdk.Device) bool { return !slices.Contains(backends, view.Backend) })
	return d, len(d.Views) > 0
}

// Inventory is what some back ends found.
type Inventory struct {
	// Devices are the GPUs in PCI order, then the processor.
	Devices []Device
	// Unavailable says, by back end, why it found no device.
	Unavailable map[string]string
}

// Lister returns one back end's devices, or says why it has none.
type Lister func(ctx context.Context, backend string) ([]sdk.Device, error)

// List asks the back ends at once.
func List(ctx context.Context, list Lister, backends []string) Inventory {
	views, failures := make([][]sdk.Device, len(backends)), make([]error, len(backends))
	var listers sync.WaitGroup
	for i, backend := range backends {
		listers.Go(func() { views[i], failures[i] = list(ctx, backend) })
	}
	listers.Wait()

	inventory := Inventory{Unavailable: map[string]string{}}
	for i, backend := range backends {
		if failures[i] != nil {
			inventory.Unavailable[backend] = failures[i].Error()
		}
		for _, view := range views[i] {
			inventory.add(view)
		}
	}
	slices.SortStableFunc(inventory.Devices, func(a, b Device) int {
		x, y := a.Preferred(), b.Preferred()
		return cmp.Or(
			cmp.Compare(slices.Index(kindOrder, x.Kind), slices.Index(kindOrder, y.Kind)),
			// The tilde sorts a device without an address last.
			cmp.Compare(cmp.Or(x.PCIAddress, "~"), cmp.Or(y.PCIAddress, "~")),
		)
	})
	for i := range inventory.Devices {
		inventory.Devices[i].Index = i
	}
	return inventory
}

// add joins views by identity, since each back end has an order of its own.
func (inventory *Inventory) add(view sdk.Device) {
	for i, device := range inventory.Devices {
		known := device.Preferred()
		again := slices.Contains(device.Backends(), view.Backend)
		if known.ID == view.ID || !again && known.UUID != "" && known.UUID == view.UUID {
			if !again {
				inventory.Devices[i].Views = append(inventory.Devices[i].Views, view)
			}
			return
		}
	}
	inventory.Devices = append(inventory.Devices, Device{Views: []sdk.Device{view}})
}

func (inventory Inventory) ofKind(kind sdk.DeviceKind, backends []string) []Device {
	var devices []Device
	for _, device := range inventory.Devices {
		if _, seen := device.Through(backends...); seen && device.Preferred().Kind == kind {
			devices = append(devices, device)
		}
	}
	return devices
}
