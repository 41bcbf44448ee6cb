package amd

import (
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/adit-miner/adit/host/internal/hardware"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

func TestReadings(t *testing.T) {
	sys := fstest.MapFS{}
	for name, text := range map[string]string{
		"0000:03:00.0/mem_info_vram_used":          "5368709120",
		"0000:03:00.0/mem_info_vram_total":         "17163091968",
		"0000:03:00.0/hwmon/hwmon4/name":           "amdgpu",
		"0000:03:00.0/hwmon/hwmon4/temp1_input":    "61500",
		"0000:03:00.0/hwmon/hwmon4/temp1_crit":     "100000",
		"0000:03:00.0/hwmon/hwmon4/temp2_input":    "84000",
		"0000:03:00.0/hwmon/hwmon4/temp2_crit":     "110000",
		"0000:03:00.0/hwmon/hwmon4/temp3_input":    "78000",
		"0000:03:00.0/hwmon/hwmon4/temp3_crit":     "105000",
		"0000:03:00.0/hwmon/hwmon4/power1_average": "142000000",
		"0000:03:00.0/hwmon/hwmon4/pwm1":           "0",
		"0000:03:00.0/hwmon/hwmon4/freq1_input":    "1250000000",
		"0000:03:00.0/hwmon/hwmon4/freq2_input":    "1000000000",
		"0000:0a:00.0/hwmon/hwmon0/name":           "amdgpu",
		"0000:0a:00.0/hwmon/hwmon0/temp1_input":    "",
		"0000:0a:00.0/hwmon/hwmon0/power1_input":   "90000000",
		"0000:0a:00.0/hwmon/hwmon0/pwm1":           "255",
		"0000:0b:00.0/hwmon/hwmon1/name":           "nvme",
		"0000:0b:00.0/hwmon/hwmon1/temp1_input":    "35000",
	} {
		sys["bus/pci/devices/"+name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	for address, want := range map[string]struct {
		readings state.Readings
		slowdown hardware.Slowdown
	}{
		"0000:03:00.0": {state.Readings{
			Celsius: new(61.5), HotSpotCelsius: new(84.0), MemoryCelsius: new(78.0), Watts: new(142.0), FanPercent: new(0.0),
			CoreMHz: new(1250.0), MemoryMHz: new(1000.0), MemoryUsedBytes: new(5368709120.0), MemoryTotalBytes: new(17163091968.0),
		}, hardware.Slowdown{CoreCelsius: new(100.0), HotSpotCelsius: new(110.0), MemoryCelsius: new(105.0)}},
		"0000:0a:00.0": {readings: state.Readings{Watts: new(90.0), FanPercent: new(100.0)}},
	} {
		card, err := Find(sys, sdk.Device{PCIAddress: address})
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(card.Read(), want.readings) || !reflect.DeepEqual(card.Slowdown(), want.slowdown) {
			t.Errorf("%s: wrong readings", address)
		}
	}
	for _, address := range []string{"", "0000:0b:00.0", "0000:0c:00.0"} {
		if _, err := Find(sys, sdk.Device{PCIAddress: address}); err == nil {
			t.Errorf("found a card at %q", address)
		}
	}
}
