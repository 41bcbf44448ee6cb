package cli

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/sdk"
)

func devicesCommand() command {
	return command{
		name: "devices", synopsis: "[--json]",
		summary:  "list the GPUs and the CPU",
		details:  "Lists each device once, with its back ends. -d takes the first column, a PCI address or a UUID.",
		Sections: []config.Section{config.JSON("print the devices as a JSON array")},
		run:      runDevices,
	}
}

type listedDevice struct {
	Key      string         `json:"device"`
	ID       string         `json:"device_id"`
	Name     string         `json:"name"`
	Kind     sdk.DeviceKind `json:"kind"`
	Vendor   string         `json:"vendor"`
	Backends []string       `json:"backends"`
	PCI      string         `json:"pci_address,omitempty"`
	UUID     string         `json:"uuid,omitempty"`
	Memory   uint64         `json:"memory_bytes,omitempty"`
	Units    int            `json:"units"`
	Driver   string         `json:"driver"`
}

func runDevices(ctx context.Context, in *invocation) error {
	plugins, err := in.plugins(ctx, in.options)
	if err != nil {
		return err
	}
	inventory, err := in.devices(ctx, plugins, nil, device.Request{})
	if err != nil {
		return err
	}
	for _, backend := range device.Backends {
		if reason, failed := inventory.Unavailable[backend]; failed {
			in.log.Info(backend + ": " + reason)
		}
	}
	listed := []listedDevice{}
	t := table{{"DEVICE", "NAME", "KIND", "BACK ENDS", "UNITS", "MEMORY", "DRIVER", "PCI", "UUID"}}
	for _, d := range inventory.Devices {
		v := d.Preferred()
		listed = append(listed, listedDevice{d.Key(), v.ID, v.Name, v.Kind, v.Vendor, d.Backends(), v.PCIAddress, v.UUID, v.MemoryBytes, v.Units, v.Driver})
		memory := ""
		if v.MemoryBytes > 0 {
			memory = humanize.IBytes(v.MemoryBytes)
		}
		t.add(d.Key(), v.Name, v.Kind, strings.Join(d.Backends(), ", "), v.Units, dash(memory), dash(v.Driver), dash(v.PCIAddress), dash(v.UUID))
	}
	return in.print(listed, t)
}
