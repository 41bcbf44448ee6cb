package hardware

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

var (
	first  = sdk.Device{ID: "0000:01:00.0", PCIAddress: "0000:01:00.0", Name: "First", Kind: sdk.DiscreteGPU}
	second = sdk.Device{
		ID: "0000:0a:00.0", PCIAddress: "0000:0a:00.0", UUID: "5f2c1a90-0b7e-4c3d-9a11-6e8d2f4b7c01", Name: "Second", Kind: sdk.DiscreteGPU,
	}
	cpu = sdk.Device{ID: "cpu", Kind: sdk.Processor}
)

// thermometer is a card that gives each of its temperatures once, and then none. 0 is a failure.
type thermometer struct {
	slowdown     *float64
	temperatures []float64
	// hang, if not nil, holds up the read after the last temperature.
	hang <-chan struct{}
}

func (c *thermometer) Slowdown() Slowdown { return Slowdown{CoreCelsius: c.slowdown} }

func (c *thermometer) Read() (readings state.Readings) {
	if len(c.temperatures) == 0 {
		if c.hang != nil {
			<-c.hang
		}
		return readings
	}
	if c.temperatures[0] != 0 {
		readings.Celsius = &c.temperatures[0]
	}
	c.temperatures = c.temperatures[1:]
	return readings
}

// recorder is a rig that writes down what changes, and the log beside it.
type recorder struct {
	mu     sync.Mutex
	events map[string][]string
	paused map[string]bool
	log    bytes.Buffer
}

func (r *recorder) Pause(id, _ string) error  { return r.change(id, true, "pause") }
func (r *recorder) Resume(id, _ string) error { return r.change(id, false, "resume") }

func (r *recorder) change(id string, paused bool, event string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.paused[id] != paused {
		r.paused[id], r.events[id] = paused, append(r.events[id], event)
	}
	return nil
}

func (r *recorder) SetReadings(id string, readings state.Readings) {
	r.mu.Lock()
	defer r.mu.Unlock()
	event := "?"
	if readings.Celsius != nil {
		event = fmt.Sprint(*readings.Celsius)
	}
	r.events[id] = append(r.events[id], event)
}

func (r *recorder) story(id string) string { return strings.Join(slices.Compact(r.events[id]), " ") }

func finder(cards map[string]Card) Finder {
	return func(device sdk.Device) (Card, error) {
		if card, found := cards[device.ID]; found {
			return card, nil
		}
		return nil, errors.New("no driver")
	}
}

// watch runs a monitor for half a minute under each of the settings, in a synctest bubble.
func watch(t *testing.T, cards map[string]Card, devices []sdk.Device, settings ...Settings) *recorder {
	r := &recorder{events: map[string][]string{}, paused: map[string]bool{}}
	m := NewMonitor(finder(cards), r, hclog.New(&hclog.LoggerOptions{Output: &r.log}))
	defer m.Close()
	for _, s := range settings {
		if err := m.Watch(devices, s); err != nil {
			t.Fatal(err)
		}
		time.Sleep(30*time.Second + readInterval/2)
	}
	return r
}

// steady is a card that stays at one temperature.
type steady float64

func (steady) Slowdown() Slowdown     { return Slowdown{} }
func (c steady) Read() state.Readings { return state.Readings{Celsius: new(float64(c))} }

func TestChangedLimitsApplyToAPausedCard(t *testing.T) {
	for next, want := range map[Settings]string{
		{StopCelsius: "75"}:  "70 pause 70",
		{StopCelsius: "85"}:  "70 pause 70 resume 70",
		{StopCelsius: "off"}: "70 pause 70 resume 70",
	} {
		synctest.Test(t, func(t *testing.T) {
			r := watch(t, map[string]Card{first.ID: steady(70)}, []sdk.Device{first}, Settings{StopCelsius: "70"}, next)
			if got := r.story(first.ID); got != want {
				t.Errorf("%+v: got %q, want %q", next, got, want)
			}
		})
	}
}

func TestThermalGuard(t *testing.T) {
	given := Settings{StopCelsius: "72", StartCelsius: "62"}
	for name, c := range map[string]struct {
		settings Settings
		card     *thermometer
		want     string
	}{
		// With a limit given, Watch takes a first reading to see that the sensor works.
		"given limits":      {given, &thermometer{temperatures: []float64{40, 70, 73, 65, 61}}, "70 73 pause 65 61 resume ?"},
		"blind while hot":   {given, &thermometer{temperatures: []float64{40, 72, 0, 63, 62}}, "72 pause ? 63 62 resume ?"},
		"default":           {Settings{}, &thermometer{slowdown: new(95.0), temperatures: []float64{92, 93, 84, 83}}, "92 93 pause 84 83 resume ?"},
		"absurd threshold":  {Settings{}, &thermometer{slowdown: new(0.0), temperatures: []float64{87, 88}}, "87 88 pause ?"},
		"0 keeps the guard": {Settings{StopCelsius: "0"}, &thermometer{temperatures: []float64{88}}, "88 pause ?"},
		"off":               {Settings{StopCelsius: "off"}, &thermometer{temperatures: []float64{110}}, "110 ?"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := watch(t, map[string]Card{first.ID: c.card}, []sdk.Device{first, cpu}, c.settings)
				if got := r.story(first.ID); got != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
				if loud := strings.Contains(r.log.String(), "[ERROR] cannot read the temperature"); loud != (name != "off") {
					t.Errorf("the log says:\n%s", &r.log)
				}
			})
		})
	}
}

// hotMemory is a card whose thermometer is in its memory, and whose core stays at 60 °C.
type hotMemory struct{ thermometer }

func (c *hotMemory) Slowdown() Slowdown { return Slowdown{MemoryCelsius: c.slowdown} }

func (c *hotMemory) Read() state.Readings {
	return state.Readings{Celsius: new(60.0), MemoryCelsius: c.thermometer.Read().Celsius}
}

// hotSpot is the same for the hottest place on the chip.
type hotSpot struct{ thermometer }

func (c *hotSpot) Slowdown() Slowdown { return Slowdown{HotSpotCelsius: c.slowdown} }

func (c *hotSpot) Read() state.Readings {
	return state.Readings{Celsius: new(60.0), HotSpotCelsius: c.thermometer.Read().Celsius}
}

func TestMemoryAndHotSpotAreGuardedAtTheirOwnThresholds(t *testing.T) {
	for name, c := range map[string]struct {
		stop string
		part thermometer
		want string
	}{
		"below it":          {"", thermometer{slowdown: new(95.0), temperatures: []float64{92}}, "60"},
		"still cooling":     {"", thermometer{slowdown: new(95.0), temperatures: []float64{93, 84}}, "60 pause 60"},
		"cooled":            {"", thermometer{slowdown: new(95.0), temperatures: []float64{93, 83}}, "60 pause 60 resume 60"},
		"--tstop is higher": {"100", thermometer{slowdown: new(95.0), temperatures: []float64{40, 93}}, "60 pause 60"},
		"--tstop is lower":  {"70", thermometer{slowdown: new(95.0), temperatures: []float64{40, 80}}, "60"},
		"no threshold":      {"", thermometer{temperatures: []float64{104}}, "60"},
		"off":               {"off", thermometer{slowdown: new(95.0), temperatures: []float64{104}}, "60"},
	} {
		for _, card := range []Card{&hotMemory{c.part}, &hotSpot{c.part}} {
			synctest.Test(t, func(t *testing.T) {
				r := watch(t, map[string]Card{first.ID: card}, []sdk.Device{first}, Settings{StopCelsius: c.stop})
				if got := r.story(first.ID); got != c.want {
					t.Errorf("%T, %s: got %q, want %q", card, name, got, c.want)
				}
			})
		}
	}
}

func TestHungDriverCallHoldsUpNoOtherCard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := watch(t, map[string]Card{
			first.ID:  &thermometer{temperatures: []float64{50}, hang: t.Context().Done()},
			second.ID: &thermometer{temperatures: []float64{50, 60, 99}},
		}, []sdk.Device{first, second}, Settings{})
		if got, want := r.story(first.ID)+"; "+r.story(second.ID), "50 ?; 50 60 99 pause ?"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestCardWithoutSensorsMinesWithAWarning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := watch(t, nil, []sdk.Device{first, cpu}, Settings{})
		if log := r.log.String(); strings.Count(log, "no thermal guard") != 1 || len(r.events) != 0 {
			t.Errorf("events %v, log:\n%s", r.events, log)
		}
	})
}

func TestSettingsThatCannotBeHonoured(t *testing.T) {
	for _, c := range []struct {
		want     string
		settings Settings
		device   sdk.Device
		card     Card
	}{
		{"cannot honour its temperature, power or clock setting: no driver", Settings{StopCelsius: "70"}, second, nil},
		{"no driver", Settings{PowerLimit: "150"}, second, nil},
		{"gives no temperature", Settings{StopCelsius: "70"}, first, &thermometer{}},
		{"NVIDIA cards only", Settings{CoreMHz: "1200"}, first, &thermometer{}},
		{"must be below", Settings{StopCelsius: "70", StartCelsius: "70"}, first, &thermometer{temperatures: []float64{40}}},
		{"none is selected", Settings{StopCelsius: "70"}, cpu, nil},
	} {
		m := NewMonitor(finder(map[string]Card{first.ID: c.card}), nil, hclog.NewNullLogger())
		err := m.Watch([]sdk.Device{c.device}, c.settings)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.settings, err, c.want)
		}
	}
}
