// Package opencl drives any card that has an OpenCL 1.2 driver.
package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"uuid"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/diskcache"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

// Driver is the OpenCL [driver.Driver].
type Driver struct{}

// Name returns sdk.OpenCL.
func (Driver) Name() string { return sdk.OpenCL }

// Devices lists the devices of all platforms. A card that two platforms show is listed once.
func (Driver) Devices() ([]sdk.Device, error) {
	cards, err := listCards()
	devices := make([]sdk.Device, len(cards))
	for i, c := range cards {
		devices[i] = c.Device
	}
	return devices, err
}

// Open makes a context on one device.
func (Driver) Open(id string, cache diskcache.Dir, log hclog.Logger) (driver.Context, error) {
	cards, err := listCards()
	if err != nil {
		return nil, err
	}
	for _, c := range cards {
		if c.ID == id {
			return openContext(c, cache, log)
		}
	}
	return nil, fmt.Errorf("OpenCL has no device %s", id)
}

type card struct {
	sdk.Device
	handle                     handle
	platform                   string
	largestBuffer, localMemory uint64
}

func listCards() ([]card, error) {
	if err := load(); err != nil {
		return nil, err
	}
	var cards []card
	for p, platform := range enumerate(cl.GetPlatformIDs) {
		devices := enumerate(func(room uint32, devices []handle, count *uint32) status {
			return cl.GetDeviceIDs(platform, typeAll, room, devices, count)
		})
		for d, device := range devices {
			c := describeCard(platform, device)
			c.ID = cmp.Or(c.PCIAddress, c.UUID, fmt.Sprintf("opencl-%d-%d", p, d))
			if !slices.ContainsFunc(cards, func(other card) bool { return other.ID == c.ID }) {
				cards = append(cards, c)
			}
		}
	}
	if len(cards) == 0 {
		return nil, errors.New("no OpenCL driver shows a device")
	}
	return cards, nil
}

// enumerate makes OpenCL's two calls for a list. An empty list is an error there.
func enumerate(list func(room uint32, handles []handle, count *uint32) status) []handle {
	var count uint32
	if list(0, nil, &count) != 0 || count == 0 {
		return nil
	}
	handles := make([]handle, count)
	if list(count, handles, nil) != 0 {
		return nil
	}
	return handles
}

func describeCard(platform, device handle) card {
	c := card{
		handle:   device,
		platform: queryText(cl.GetPlatformInfo, platform, platformName),
		// AMD's device name is only the architecture.
		Name:   cmp.Or(queryText(cl.GetDeviceInfo, device, deviceBoardNameAMD), queryText(cl.GetDeviceInfo, device, deviceName)),
		Vendor: queryText(cl.GetDeviceInfo, device, deviceVendor),
	}
	c.Driver = c.platform + " " + queryText(cl.GetDeviceInfo, device, driverVersion)
	c.MemoryBytes, _ = query[uint64](cl.GetDeviceInfo, device, deviceGlobalMemory)
	c.largestBuffer, _ = query[uint64](cl.GetDeviceInfo, device, deviceLargestBuffer)
	c.localMemory, _ = query[uint64](cl.GetDeviceInfo, device, deviceLocalMemory)
	units, _ := query[uint32](cl.GetDeviceInfo, device, deviceComputeUnits)
	c.Units = int(units)
	c.PCIAddress = pciAddress(device)
	if id, _ := query[uuid.UUID](cl.GetDeviceInfo, device, deviceUUID); id != uuid.Nil() {
		c.UUID = id.String()
	}

	kind, _ := query[uint64](cl.GetDeviceInfo, device, deviceType)
	unified, _ := query[uint32](cl.GetDeviceInfo, device, deviceUnifiedMemory)
	switch {
	case kind&typeCPU != 0:
		c.Kind = sdk.EmulatedGPU
	case unified != 0:
		c.Kind = sdk.IntegratedGPU
	default:
		c.Kind = sdk.DiscreteGPU
	}
	return c
}

// pciAddress asks in the Khronos way, and then in the vendors' older ways.
func pciAddress(device handle) string {
	type busInfo struct{ domain, bus, device, function uint32 }
	if info, ok := query[busInfo](cl.GetDeviceInfo, device, devicePCIBusInfo); ok {
		return driver.PCIAddress(info.domain, info.bus, info.device, info.function)
	}
	if bus, ok := query[uint32](cl.GetDeviceInfo, device, devicePCIBusNV); ok {
		domain, _ := query[uint32](cl.GetDeviceInfo, device, devicePCIDomainNV)
		slot, _ := query[uint32](cl.GetDeviceInfo, device, devicePCISlotNV)
		return driver.PCIAddress(domain, bus, slot>>3, slot&7)
	}
	type topology struct {
		kind                  uint32
		_                     [17]byte
		bus, device, function uint8
	}
	const topologyPCIe = 1
	if info, ok := query[topology](cl.GetDeviceInfo, device, deviceTopologyAMD); ok && info.kind == topologyPCIe {
		return driver.PCIAddress(0, uint32(info.bus), uint32(info.device), uint32(info.function))
	}
	return ""
}
