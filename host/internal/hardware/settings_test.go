package hardware

import (
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
)

func TestLists(t *testing.T) {
	for text, want := range map[string][2]amount{
		"":                           {},
		"150":                        {{number: 150}, {number: 150}},
		"150 W, 80%":                 {{number: 150}, {80, true}},
		"_,200":                      {{}, {number: 200}},
		"200,*":                      {{number: 200}, {}},
		"0,200":                      {{}, {number: 200}},
		"0A:00.0=200":                {{}, {number: 200}},
		"GPU-" + second.UUID + "=99": {{}, {number: 99}},
		// The card between these two has dropped off the bus.
		"01:00.0=110,05:00.0=120,0a:00.0=130": {{number: 110}, {number: 130}},
	} {
		all, err := Settings{PowerLimit: text}.resolve([]sdk.Device{first, second}, hclog.NewNullLogger())
		if err != nil || [2]amount{all[0].power, all[1].power} != want {
			t.Errorf("%q: got %v, %v, want %v", text, all, err, want)
		}
	}
}

func TestBadLists(t *testing.T) {
	for want, settings := range map[string]Settings{
		"--lock-cclock: 3 values for 2 selected GPUs": {CoreMHz: "1100,1200,1300"},
		"of every value":         {PowerLimit: "01:00.0=110,120"},
		"or of none":             {PowerLimit: "=110"},
		"names no selected GPU":  {PowerLimit: "05:00.0=120"},
		`"" is not a number`:     {PowerLimit: "110,"},
		`"nan" is not a number`:  {PowerLimit: "NaN"},
		`"off" is not a number`:  {PowerLimit: "off"},
		`"80%" is not a number`:  {StopCelsius: "80%"},
		"from 30 to 120 °C":      {StopCelsius: "176"},
		`"-200" is not a number`: {MemoryMHz: "-200"},
		`"+200" is not a number`: {CoreMHz: "+200"},
	} {
		_, err := settings.resolve([]sdk.Device{first, second}, hclog.NewNullLogger())
		if !errors.Is(err, sdk.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", settings, err, want)
		}
	}
}
