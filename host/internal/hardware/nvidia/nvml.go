//go:build linux && cgo

package nvidia

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/adit-miner/adit/host/internal/hardware"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

// system is the machine's NVML. It is never shut down: that would unload the library under a
// call that is stuck in the driver.
var system = newFinder(nvml.New())

// Find returns the card with the device's UUID or, failing that, its PCI address.
func Find(device sdk.Device) (hardware.Card, error) { return system(device) }

func newFinder(library nvml.Interface) hardware.Finder {
	start := sync.OnceValue(library.Init)
	return func(device sdk.Device) (hardware.Card, error) {
		// Any other call after a failed start would kill the process.
		if status := start(); status != nvml.SUCCESS {
			return nil, fmt.Errorf("NVML (libnvidia-ml.so.1) did not start: %w", status)
		}
		var handle nvml.Device
		status := nvml.ERROR_NOT_FOUND
		if device.UUID != "" {
			handle, status = library.DeviceGetHandleByUUID("GPU-" + device.UUID)
		}
		if status != nvml.SUCCESS && device.PCIAddress != "" {
			handle, status = library.DeviceGetHandleByPciBusId(device.PCIAddress)
		}
		if status != nvml.SUCCESS {
			return nil, fmt.Errorf("NVML knows no card with its UUID or PCI address: %w", status)
		}
		return card{handle, library.Extensions()}, nil
	}
}

type card struct {
	handle  nvml.Device
	symbols nvml.ExtendedInterface
}

// call makes an NVML call if the driver has the function, whose absence would kill the process.
func (c card) call(function string, do func() nvml.Return) error {
	if c.symbols.LookupSymbol(function) != nil {
		return fmt.Errorf("the driver lacks %s", function)
	}
	switch status := do(); status {
	case nvml.SUCCESS:
		return nil
	case nvml.ERROR_NO_PERMISSION:
		return errors.New("only root may change this")
	default:
		return status
	}
}

// number returns a reading divided by its unit, or nil if the card gives none.
func (c card) number(function string, unit float64, get func() (uint32, nvml.Return)) *float64 {
	var value uint32
	if c.call(function, func() (status nvml.Return) { value, status = get(); return status }) != nil {
		return nil
	}
	return new(float64(value) / unit)
}

func (c card) clock(kind nvml.ClockType) *float64 {
	return c.number("nvmlDeviceGetClockInfo", 1, func() (uint32, nvml.Return) { return c.handle.GetClockInfo(kind) })
}

func (c card) Read() state.Readings {
	reading := state.Readings{
		Celsius: c.number("nvmlDeviceGetTemperature", 1, func() (uint32, nvml.Return) {
			return c.handle.GetTemperature(nvml.TEMPERATURE_GPU)
		}),
		MemoryCelsius: c.memoryCelsius(),
		Watts:         c.number("nvmlDeviceGetPowerUsage", 1e3, c.handle.GetPowerUsage),
		FanPercent:    c.number("nvmlDeviceGetFanSpeed", 1, c.handle.GetFanSpeed),
		CoreMHz:       c.clock(nvml.CLOCK_GRAPHICS),
		MemoryMHz:     c.clock(nvml.CLOCK_MEM),
	}
	// Like nvidia-smi, the second version does not count the driver's reserve as used.
	var memory nvml.Memory_v2
	getMemory := func() (status nvml.Return) { memory, status = c.handle.GetMemoryInfo_v2(); return status }
	if c.call("nvmlDeviceGetMemoryInfo_v2", getMemory) == nil {
		reading.MemoryUsedBytes, reading.MemoryTotalBytes = new(float64(memory.Used)), new(float64(memory.Total))
	}
	return reading
}

// memoryCelsius is nil for most cards that are not made for data centres. Some of those say 0.
func (c card) memoryCelsius() *float64 {
	return c.number("nvmlDeviceGetFieldValues", 1, func() (uint32, nvml.Return) {
		fields := []nvml.FieldValue{{FieldId: nvml.FI_DEV_MEMORY_TEMP}}
		status := c.handle.GetFieldValues(fields)
		celsius := binary.LittleEndian.Uint32(fields[0].Value[:])
		if nvml.Return(fields[0].NvmlReturn) != nvml.SUCCESS || celsius == 0 {
			return 0, nvml.ERROR_NOT_SUPPORTED
		}
		return celsius, status
	})
}

func (c card) Slowdown() hardware.Slowdown {
	threshold := func(kind nvml.TemperatureThresholds) *float64 {
		return c.number("nvmlDeviceGetTemperatureThreshold", 1, func() (uint32, nvml.Return) { return c.handle.GetTemperatureThreshold(kind) })
	}
	slowdown := hardware.Slowdown{CoreCelsius: threshold(nvml.TEMPERATURE_THRESHOLD_SLOWDOWN)}
	if c.memoryCelsius() != nil {
		slowdown.MemoryCelsius = threshold(nvml.TEMPERATURE_THRESHOLD_MEM_MAX)
	}
	return slowdown
}

var errNoPowerLimit = errors.New("the card has no adjustable power limit")

func (c card) PowerRange() (hardware.PowerRange, error) {
	var least, most uint32
	err := c.call("nvmlDeviceGetPowerManagementLimitConstraints", func() (status nvml.Return) {
		least, most, status = c.handle.GetPowerManagementLimitConstraints()
		return status
	})
	stock := c.number("nvmlDeviceGetPowerManagementDefaultLimit", 1e3, c.handle.GetPowerManagementDefaultLimit)
	if err != nil || stock == nil {
		return hardware.PowerRange{}, errNoPowerLimit
	}
	return hardware.PowerRange{Least: float64(least) / 1e3, Default: *stock, Most: float64(most) / 1e3}, nil
}

func (c card) LimitPower(watts float64) (hardware.Undo, error) {
	earlier := c.number("nvmlDeviceGetPowerManagementLimit", 1, c.handle.GetPowerManagementLimit)
	if earlier == nil {
		return nil, errNoPowerLimit
	}
	set := func(milliwatts uint32) error {
		return c.call("nvmlDeviceSetPowerManagementLimit", func() nvml.Return { return c.handle.SetPowerManagementLimit(milliwatts) })
	}
	return func() error { return set(uint32(*earlier)) }, set(uint32(math.Round(watts * 1e3)))
}

func (c card) LockCoreClock(mhz float64) (hardware.Undo, error) {
	return c.lock("GpuLockedClocks", uint32(mhz), c.handle.SetGpuLockedClocks, c.handle.ResetGpuLockedClocks)
}

func (c card) LockMemoryClock(mhz float64) (hardware.Undo, error) {
	return c.lock("MemoryLockedClocks", uint32(mhz), c.handle.SetMemoryLockedClocks, c.handle.ResetMemoryLockedClocks)
}

// lock is undone by unlocking, since NVML cannot tell what lock there was before.
func (c card) lock(name string, mhz uint32, set func(least, most uint32) nvml.Return, reset func() nvml.Return) (hardware.Undo, error) {
	undo := func() error { return c.call("nvmlDeviceReset"+name, reset) }
	return undo, c.call("nvmlDeviceSet"+name, func() nvml.Return { return set(mhz, mhz) })
}
