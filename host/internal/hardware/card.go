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
	Slowdown() Slowdown
}

// Slowdown holds the temperatures at which a card slows itself. One that is unknown, or that the
// card has no sensor for, is nil.
type Slowdown struct{ CoreCelsius, HotSpotCelsius, MemoryCelsius *float64 }

// Adjustable is a [Card] whose power and clocks can be set. Each change comes with its undoing.
type Adjustable interface {
	PowerRange() (PowerRange, error)
	LimitPower(watts float64) (Undo, error)
	LockCoreClock(mhz float64) (Undo, error)
	LockMemoryClock(mhz float64) (Undo, error)
}

// PowerRange is what a card's power limit may be, in watts.
type PowerRange struct{ Least, Default, Most float64 }

// Undo takes back one change to a card.
type Undo func() error

// Finder returns the card with a device's UUID or PCI address. It never goes by index, for each
// driver interface numbers the cards in its own way.
type Finder func(sdk.Device) (Card, error)
