// Package cuda drives NVIDIA cards through the CUDA driver API, which needs no toolkit.
package cuda

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"uuid"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/diskcache"
	"github.com/adit-miner/adit/sdk/gpu/driver"
	"github.com/adit-miner/adit/sdk/internal/dl"
)

// Driver is the CUDA [driver.Driver].
type Driver struct{}

// Name returns sdk.CUDA.
func (Driver) Name() string { return sdk.CUDA }

// Devices lists the cards that the driver shows.
func (Driver) Devices() ([]sdk.Device, error) {
	cards, err := listCards()
	devices := make([]sdk.Device, len(cards))
	for i, c := range cards {
		devices[i] = c.Device
	}
	return devices, err
}

// Open makes a context whose waits block and do not spin.
func (Driver) Open(id string, cache diskcache.Dir, _ hclog.Logger) (driver.Context, error) {
	// The driver caches what it compiles from PTX under the home folder, which a service lacks.
	if _, set := os.LookupEnv("CUDA_CACHE_PATH"); !set && cache != "" {
		_ = os.Setenv("CUDA_CACHE_PATH", filepath.Join(string(cache), "cuda"))
	}
	cards, err := listCards()
	if err != nil {
		return nil, err
	}
	for _, c := range cards {
		if c.ID == id {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			opened := &context{card: c}
			return opened, cu.CtxCreate(&opened.handle, contextBlockingSync, c.handle).check("opening the device")
		}
	}
	return nil, fmt.Errorf("CUDA has no device %s", id)
}

type card struct {
	sdk.Device
	handle int32
	// capability is 90 for compute capability 9.0.
	capability int
	maxShared  int
}

func listCards() ([]card, error) {
	if err := load(); err != nil {
		return nil, err
	}
	var count int32
	if err := cu.DeviceGetCount(&count).check("counting devices"); err != nil {
		return nil, err
	}
	var cards []card
	failure := errors.New("the NVIDIA driver shows no device")
	for ordinal := range count {
		// One card that has fallen off the bus must not hide the others.
		if c, err := describeCard(ordinal); err == nil {
			cards = append(cards, c)
		} else {
			failure = err
		}
	}
	if len(cards) == 0 {
		return nil, failure
	}
	return cards, nil
}

func describeCard(ordinal int32) (card, error) {
	var c card
	var err error
	try := func(r result) {
		if err == nil {
			err = r.check(fmt.Sprintf("querying device %d", ordinal))
		}
	}
	attribute := func(which int32) uint32 {
		var value int32
		try(cu.DeviceGetAttribute(&value, which, c.handle))
		return uint32(value)
	}

	var version int32
	var id uuid.UUID
	name := make([]byte, 256)
	try(cu.DeviceGet(&c.handle, ordinal))
	try(cu.DriverGetVersion(&version))
	try(cu.DeviceGetName(name, int32(len(name)), c.handle))
	try(cu.DeviceGetUUID(&id, c.handle))
	try(cu.DeviceTotalMem(&c.MemoryBytes, c.handle))

	c.Name, c.Vendor, c.UUID = dl.String(name), "NVIDIA", id.String()
	c.PCIAddress = driver.PCIAddress(attribute(devicePCIDomain), attribute(devicePCIBus), attribute(devicePCIDevice), 0)
	c.ID = c.PCIAddress
	c.Kind = sdk.DiscreteGPU
	if attribute(deviceIntegrated) != 0 {
		c.Kind = sdk.IntegratedGPU
	}
	c.Units = int(attribute(deviceMultiprocessors))
	c.Driver = fmt.Sprintf("CUDA %d.%d", version/1000, version%1000/10)
	c.capability = int(10*attribute(deviceComputeMajor) + attribute(deviceComputeMinor))
	c.maxShared = int(attribute(deviceMaxSharedOptIn))
	return c, err
}
