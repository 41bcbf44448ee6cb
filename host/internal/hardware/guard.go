package hardware

import (
	"cmp"
	"fmt"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
)

const (
	// belowSlowdown is how far under the card's own threshold the guard acts by default.
	belowSlowdown = 2
	// fallbackStop is for a card that does not tell its threshold.
	fallbackStop = 88
	// cooling is the default distance from the stop temperature to the start temperature.
	cooling = 10
	// blindReminder is how often a lost sensor is reported.
	blindReminder = 5 * time.Minute
)

// guard decides from one card's temperatures whether it may mine.
type guard struct {
	stop, start float64
	log         hclog.Logger
	hot         bool
	// blindReportedAt is zero while the sensor works.
	blindReportedAt time.Time
}

func newGuard(card Card, w wishes, log hclog.Logger) (*guard, error) {
	stop := float64(fallbackStop)
	if slowdown := card.SlowdownCelsius(); slowdown != nil && *slowdown >= 50 && *slowdown <= 125 {
		stop = *slowdown - belowSlowdown
	}
	stop = cmp.Or(w.stop.number, stop)
	g := &guard{stop: stop, start: cmp.Or(w.start.number, stop-cooling), log: log}
	if g.start >= g.stop && g.stop != never {
		return nil, sdk.Invalidf("--tstart, %g °C, must be below the stop temperature, %g °C", g.start, g.stop)
	}
	return g, nil
}

// tooHot takes a temperature, or nil if the sensor gave none. An unknown temperature changes
// nothing: above all, it does not restart a hot card.
func (g *guard) tooHot(celsius *float64) bool {
	switch {
	case g.stop == never:
		return false
	case celsius == nil:
		if time.Since(g.blindReportedAt) >= blindReminder {
			g.blindReportedAt = time.Now()
			g.log.Error("cannot read the temperature: the thermal guard is blind", "paused", g.hot)
		}
		return g.hot
	case !g.blindReportedAt.IsZero():
		g.blindReportedAt = time.Time{}
		g.log.Info("the temperature can be read again")
	}
	switch {
	case !g.hot && *celsius >= g.stop:
		g.hot = true
		g.log.Warn(fmt.Sprintf("too hot at %.0f °C: waiting for %g °C", *celsius, g.start))
	case g.hot && *celsius <= g.start:
		g.hot = false
		g.log.Info(fmt.Sprintf("cooled to %.0f °C", *celsius))
	}
	return g.hot
}
