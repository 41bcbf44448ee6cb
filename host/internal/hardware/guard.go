package hardware

import (
	"cmp"
	"fmt"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

const (
	// belowSlowdown is how far under the card's own threshold the guard acts by default.
	belowSlowdown = 2
	// fallbackStop is for a card that does not tell its core's threshold.
	fallbackStop = 88
	// cooling is the default distance from the stop temperature to the start temperature.
	cooling = 10
	// blindReminder is how often a lost sensor is reported.
	blindReminder = 5 * time.Minute
)

// guard decides from one card's temperatures whether it may mine.
type guard struct{ core, hotSpot, memory thermostat }

func newGuard(card Card, w wishes, log hclog.Logger) (*guard, error) {
	slowdown := card.Slowdown()
	stop := cmp.Or(w.stop.number, justUnder(slowdown.CoreCelsius), fallbackStop)
	start := cmp.Or(w.start.number, stop-cooling)
	if start >= stop && stop != never {
		return nil, sdk.Invalidf("--tstart, %g °C, must be below the stop temperature, %g °C", start, stop)
	}
	// Cards differ by tens of degrees in what the other parts bear, so those have no fallback.
	atOwnThreshold := func(part string, threshold *float64) thermostat {
		limit := cmp.Or(justUnder(threshold), never)
		if stop == never {
			limit = never
		}
		return thermostat{part: part, stop: limit, start: limit - cooling, log: log}
	}
	return &guard{
		core:    thermostat{part: "core", stop: stop, start: start, log: log},
		hotSpot: atOwnThreshold("hot spot", slowdown.HotSpotCelsius),
		memory:  atOwnThreshold("memory", slowdown.MemoryCelsius),
	}, nil
}

// justUnder returns the stop temperature for a threshold, or 0 if that is unknown or absurd.
func justUnder(slowdown *float64) float64 {
	if slowdown == nil || *slowdown < 50 || *slowdown > 125 {
		return 0
	}
	return *slowdown - belowSlowdown
}

// succeed keeps a card that is cooling down paused under new settings.
func (g *guard) succeed(earlier *guard) {
	g.core.hot, g.hotSpot.hot, g.memory.hot = earlier.core.hot, earlier.hotSpot.hot, earlier.memory.hot
}

func (g *guard) announce() {
	for _, t := range []*thermostat{&g.core, &g.hotSpot, &g.memory} {
		if t.stop != never {
			t.log.Info(fmt.Sprintf("thermal guard: pause with the %s at %g °C, resume at %g °C", t.part, t.stop, t.start))
		}
	}
}

func (g *guard) tooHot(readings state.Readings) bool {
	core, hotSpot, memory := g.core.tooHot(readings.Celsius), g.hotSpot.tooHot(readings.HotSpotCelsius), g.memory.tooHot(readings.MemoryCelsius)
	return core || hotSpot || memory
}

// thermostat follows one sensor.
type thermostat struct {
	part        string
	stop, start float64
	log         hclog.Logger
	hot         bool
	// blindReportedAt is zero while the sensor works.
	blindReportedAt time.Time
}

// tooHot takes a temperature, or nil if the sensor gave none. An unknown temperature changes
// nothing: above all, it does not restart a hot card.
func (t *thermostat) tooHot(celsius *float64) bool {
	switch {
	case t.stop == never:
		return false
	case celsius == nil:
		if time.Since(t.blindReportedAt) >= blindReminder {
			t.blindReportedAt = time.Now()
			t.log.Error("cannot read the temperature of the "+t.part+": the thermal guard is blind", "paused", t.hot)
		}
		return t.hot
	case !t.blindReportedAt.IsZero():
		t.blindReportedAt = time.Time{}
		t.log.Info("the temperature of the " + t.part + " can be read again")
	}
	switch {
	case !t.hot && *celsius >= t.stop:
		t.hot = true
		t.log.Warn(fmt.Sprintf("the %s is too hot at %.0f °C: waiting for %g °C", t.part, *celsius, t.start))
	case t.hot && *celsius <= t.start:
		t.hot = false
		t.log.Info(fmt.Sprintf("the %s has cooled to %.0f °C", t.part, *celsius))
	}
	return t.hot
}
