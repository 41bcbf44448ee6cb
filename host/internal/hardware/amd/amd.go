// Package amd reads AMD cards through the files of Linux's amdgpu driver.
package amd

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/adit-miner/adit/host/internal/hardware"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

// Find returns the card at the device's PCI address. sys is the tree at /sys.
func Find(sys fs.FS, device sdk.Device) (hardware.Card, error) {
	if device.PCIAddress == "" {
		return nil, errors.New("its PCI address is unknown")
	}
	c := card{sys: sys, device: path.Join("bus/pci/devices", device.PCIAddress)}
	if c.hwmon() == "" {
		return nil, errors.New("the amdgpu driver has no sensors at its PCI address")
	}
	return c, nil
}

type card struct {
	sys    fs.FS
	device string
}

// hwmon returns the folder of the card's sensors, whose number changes if the driver is reloaded.
func (c card) hwmon() string {
	names, _ := fs.Glob(c.sys, path.Join(c.device, "hwmon/hwmon*/name"))
	for _, name := range names {
		if driver, _ := fs.ReadFile(c.sys, name); strings.TrimSpace(string(driver)) == "amdgpu" {
			return path.Dir(name)
		}
	}
	return ""
}

// The units are those of the kernel's Documentation/gpu/amdgpu/thermal.rst.
func (c card) Read() state.Readings {
	hwmon := c.hwmon()
	return state.Readings{
		Celsius:        c.number(hwmon, "temp1_input", 1e3),
		HotSpotCelsius: c.number(hwmon, "temp2_input", 1e3),
		MemoryCelsius:  c.number(hwmon, "temp3_input", 1e3),
		// A card has one of the two.
		Watts:            cmp.Or(c.number(hwmon, "power1_average", 1e6), c.number(hwmon, "power1_input", 1e6)),
		FanPercent:       c.number(hwmon, "pwm1", 255.0/100),
		CoreMHz:          c.number(hwmon, "freq1_input", 1e6),
		MemoryMHz:        c.number(hwmon, "freq2_input", 1e6),
		MemoryUsedBytes:  c.number(c.device, "mem_info_vram_used", 1),
		MemoryTotalBytes: c.number(c.device, "mem_info_vram_total", 1),
	}
}

func (c card) Slowdown() hardware.Slowdown {
	hwmon := c.hwmon()
	return hardware.Slowdown{
		CoreCelsius:    c.number(hwmon, "temp1_crit", 1e3),
		HotSpotCelsius: c.number(hwmon, "temp2_crit", 1e3),
		MemoryCelsius:  c.number(hwmon, "temp3_crit", 1e3),
	}
}

// number returns the integer in a file divided by a unit, or nil if there is none.
func (c card) number(folder, name string, unit float64) *float64 {
	text, err := fs.ReadFile(c.sys, path.Join(folder, name))
	if err != nil {
		return nil
	}
	value, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	if err != nil {
		return nil
	}
	return new(float64(value) / unit)
}
