// Package hardware reads the sensors of the cards that mine, pauses a card that is too hot, and
// applies the operator's power limits and clock locks. Its subpackages speak to the drivers.
package hardware

import (
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

// Card is a GPU's sensors.
type Card interface {
	Read() state.Readings
	// SlowdownCelsius returns the temperature at which the card slows itself, or nil if unknown.
	SlowdownCelsius() *float64
}

// Adjustable is a [Card] whose power and clocks can be set. Each change comes with its undoing.
type Adjustable interface {
	DefaultPowerLimit() (watts float64, err error)
	LimitPower(watts float64) (Undo, error)
	LockCoreClock(mhz float64) (Undo, error)
	LockMemoryClock(mhz float64) (Undo, error)
}

// Undo takes back one change to a card.
type Undo func() error

// Finder returns the card with a device's UUID or PCI address. It never goes by index, for each
// driver interface numbers the cards in its own way.
type Finder func(sdk.Device) (Card, error)
