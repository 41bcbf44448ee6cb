//go:build linux && cgo

package nvidia

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/NVIDIA/go-nvml/pkg/nvml"
	"github.com/NVIDIA/go-nvml/pkg/nvml/mock"
	"github.com/NVIDIA/go-nvml/pkg/nvml/mock/dgxh100"
	"github.com/NVIDIA/go-nvml/pkg/nvml/mock/server"
	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/hardware"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

// No test here reaches a real card: each has a mock for its library.

// mockCard keeps the settings that it is given.
type mockCard struct {
	*server.Device
	milliwatts, core, memory uint32
}

func (c *mockCard) settings() string { return fmt.Sprint(c.milliwatts/1000, c.core, c.memory) }

func (c *mockCard) device() sdk.Device {
	return sdk.Device{ID: c.PciBusID, PCIAddress: c.PciBusID, UUID: strings.TrimPrefix(c.UUID, "GPU-"), Kind: sdk.DiscreteGPU}
}

func give(value uint32) func() (uint32, nvml.Return) {
	return func() (uint32, nvml.Return) { return value, nvml.SUCCESS }
}

// mockRig has two cards, at 50 and 51 °C, that an earlier program limited to 300 W. The second
// has a sensor in its memory.
func mockRig() (*server.Server, [2]*mockCard) {
	library := dgxh100.New()
	var cards [2]*mockCard
	for i := range cards {
		c := &mockCard{Device: library.Devices[i].(*server.Device), milliwatts: 300e3}
		c.GetTemperatureFunc = func(nvml.TemperatureSensors) (uint32, nvml.Return) { return 50 + uint32(i), nvml.SUCCESS }
		c.GetTemperatureThresholdFunc = func(kind nvml.TemperatureThresholds) (uint32, nvml.Return) {
			return map[nvml.TemperatureThresholds]uint32{nvml.TEMPERATURE_THRESHOLD_SLOWDOWN: 89, nvml.TEMPERATURE_THRESHOLD_MEM_MAX: 95}[kind], nvml.SUCCESS
		}
		c.GetFieldValuesFunc = func(fields []nvml.FieldValue) nvml.Return {
			if fields[0].FieldId == nvml.FI_DEV_MEMORY_TEMP {
				fields[0].Value[0] = byte(64 * i)
			}
			return nvml.SUCCESS
		}
		c.GetClockInfoFunc = func(kind nvml.ClockType) (uint32, nvml.Return) {
			return map[nvml.ClockType]uint32{nvml.CLOCK_GRAPHICS: 1980, nvml.CLOCK_MEM: 2619}[kind], nvml.SUCCESS
		}
		c.GetFanSpeedFunc = func() (uint32, nvml.Return) { return 0, nvml.ERROR_NOT_SUPPORTED }
		c.GetMemoryInfo_v2Func = func() (nvml.Memory_v2, nvml.Return) { return nvml.Memory_v2{Total: 80e9, Used: 5e9}, nvml.SUCCESS }
		c.GetPowerUsageFunc, c.GetPowerManagementDefaultLimitFunc = give(123_500), give(700e3)
		c.GetPowerManagementLimitFunc = func() (uint32, nvml.Return) { return c.milliwatts, nvml.SUCCESS }
		c.GetPowerManagementLimitConstraintsFunc = func() (uint32, uint32, nvml.Return) { return 100e3, 700e3, nvml.SUCCESS }
		c.SetPowerManagementLimitFunc = func(limit uint32) nvml.Return { c.milliwatts = limit; return nvml.SUCCESS }
		c.SetGpuLockedClocksFunc = func(least, most uint32) nvml.Return { c.core = (least + most) / 2; return nvml.SUCCESS }
		c.SetMemoryLockedClocksFunc = func(least, most uint32) nvml.Return { c.memory = (least + most) / 2; return nvml.SUCCESS }
		c.ResetGpuLockedClocksFunc = func() nvml.Return { c.core = 0; return nvml.SUCCESS }
		c.ResetMemoryLockedClocksFunc = func() nvml.Return { c.memory = 0; return nvml.SUCCESS }
		cards[i] = c
	}
	return library, cards
}

func TestCardsAreMatchedByIdentity(t *testing.T) {
	library, cards := mockRig()
	library.Devices[0], library.Devices[1] = library.Devices[1], library.Devices[0]
	want := state.Readings{
		Celsius: new(51.0), MemoryCelsius: new(64.0), Watts: new(123.5), CoreMHz: new(1980.0), MemoryMHz: new(2619.0),
		MemoryUsedBytes: new(5e9), MemoryTotalBytes: new(80e9),
	}
	both := cards[1].device()
	for _, device := range []sdk.Device{both, {UUID: both.UUID}, {PCIAddress: both.PCIAddress}} {
		card, err := newFinder(library)(device)
		if err != nil || !reflect.DeepEqual(card.Read(), want) || *card.Slowdown().CoreCelsius != 89 || *card.Slowdown().MemoryCelsius != 95 {
			t.Errorf("%+v: wrong card or readings (%v)", device, err)
		}
	}
	for _, device := range []sdk.Device{{}, {PCIAddress: "0000:ff:00.0"}} {
		if _, err := newFinder(library)(device); err == nil {
			t.Errorf("%+v: found a card", device)
		}
	}
}

func TestAMemorySensorThatSaysZeroIsAbsent(t *testing.T) {
	library, cards := mockRig()
	card, err := newFinder(library)(cards[0].device())
	if err != nil || card.Read().MemoryCelsius != nil || card.Slowdown().MemoryCelsius != nil {
		t.Errorf("the card has a memory temperature (%v)", err)
	}
}

// The mock panics at a call that it has no function for, much as the real library dies.
func TestAbsentFunctionsAreNotCalled(t *testing.T) {
	absent := &mock.Interface{InitFunc: func() nvml.Return { return nvml.ERROR_LIBRARY_NOT_FOUND }}
	if _, err := newFinder(absent)(sdk.Device{PCIAddress: "0000:01:00.0"}); !errors.Is(err, nvml.ERROR_LIBRARY_NOT_FOUND) {
		t.Errorf("without a library: %v", err)
	}

	old := dgxh100.New()
	old.LookupSymbolFunc = func(string) error { return errors.New("undefined symbol") }
	card, err := newFinder(old)(sdk.Device{PCIAddress: "0000:01:00.0"})
	if err != nil || card.Read() != (state.Readings{}) || card.Slowdown() != (hardware.Slowdown{}) {
		t.Errorf("an old driver gave readings (%v)", err)
	}
}

type deafRig struct{}

func (deafRig) SetReadings(string, state.Readings) {}
func (deafRig) Pause(_, _ string) error            { return nil }
func (deafRig) Resume(_, _ string) error           { return nil }

func newMonitor(library nvml.Interface) *hardware.Monitor {
	return hardware.NewMonitor(newFinder(library), deafRig{}, hclog.NewNullLogger())
}

func TestOnlySelectedCardsAreChangedAndRestored(t *testing.T) {
	for settings, want := range map[hardware.Settings]string{
		{}:                  "300 0 0",
		{PowerLimit: "150"}: "150 0 0",
		{PowerLimit: "50%", CoreMHz: "1200", MemoryMHz: "1593"}: "350 1200 1593",
	} {
		library, cards := mockRig()
		cards[1].core = 900 // Someone else's lock.
		monitor := newMonitor(library)
		if err := monitor.Watch([]sdk.Device{cards[0].device()}, settings); err != nil {
			t.Fatal(err)
		}
		if got := cards[0].settings(); got != want || cards[1].settings() != "300 900 0" {
			t.Errorf("%+v: the cards have %s and %s", settings, got, cards[1].settings())
		}
		if err := monitor.Close(); err != nil || cards[0].settings() != "300 0 0" || cards[1].settings() != "300 900 0" {
			t.Errorf("%+v: at exit the cards have %s and %s (%v)", settings, cards[0].settings(), cards[1].settings(), err)
		}
	}
}

func TestFailureLeavesEveryCardAsItWas(t *testing.T) {
	for want, settings := range map[string]hardware.Settings{
		"900 W is outside the card's range, 100 to 700 W": {PowerLimit: "150,900", CoreMHz: "1200"},
		"memory clock lock: only root":                    {PowerLimit: "150", MemoryMHz: "1593"},
		"3 values for 2":                                  {PowerLimit: "150", CoreMHz: "1100,1200,1300"},
	} {
		library, cards := mockRig()
		cards[1].SetMemoryLockedClocksFunc = func(_, _ uint32) nvml.Return { return nvml.ERROR_NO_PERMISSION }
		err := newMonitor(library).Watch([]sdk.Device{cards[0].device(), cards[1].device()}, settings)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if cards[0].settings() != "300 0 0" || cards[1].settings() != "300 0 0" {
			t.Errorf("%+v: the cards are left with %s and %s", settings, cards[0].settings(), cards[1].settings())
		}
	}
}

func TestACheckChangesNoCard(t *testing.T) {
	library, cards := mockRig()
	for limit, fails := range map[string]bool{"150": false, "900": true, "10%": true} {
		err := newMonitor(library).Check([]sdk.Device{cards[0].device()}, hardware.Settings{PowerLimit: limit, CoreMHz: "1200"})
		if errors.Is(err, sdk.ErrInvalid) != fails || cards[0].settings() != "300 0 0" {
			t.Errorf("%s: got %v, and the card has %s", limit, err, cards[0].settings())
		}
	}
}

func TestReloadChangesOnlyWhatDiffers(t *testing.T) {
	library, cards := mockRig()
	both := []sdk.Device{cards[0].device(), cards[1].device()}
	monitor := newMonitor(library)
	defer monitor.Close()
	for _, step := range []struct {
		devices     []sdk.Device
		limit, want string
		fails       bool
	}{
		{both, "150", "150 0 0, 150 0 0", false},
		{both, "150,200", "150 0 0, 200 0 0", false},
		{both, "150,900", "150 0 0, 200 0 0", true},
		{both[:1], "150", "150 0 0, 300 0 0", false},
	} {
		err := monitor.Watch(step.devices, hardware.Settings{PowerLimit: step.limit})
		if got := cards[0].settings() + ", " + cards[1].settings(); got != step.want || (err != nil) != step.fails {
			t.Errorf("%s: got %s (%v), want %s", step.limit, got, err, step.want)
		}
	}
	if calls := cards[0].SetPowerManagementLimitCalls(); len(calls) != 1 {
		t.Errorf("a limit that stayed the same was lifted meanwhile: %v", calls)
	}
}
