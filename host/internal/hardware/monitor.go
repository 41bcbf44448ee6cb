package hardware

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

// Rig is what a [Monitor] reports to. Devices are named by [sdk.Device.ID], and a pause or a
// resumption may be repeated.
type Rig interface {
	SetReadings(id string, readings state.Readings)
	Pause(id, reason string) error
	Resume(id, reason string) error
}

// Monitor looks after the selected GPUs, and never touches another. It is not safe for
// concurrent use.
type Monitor struct {
	find  Finder
	rig   Rig
	log   hclog.Logger
	cards []*watched
}

// NewMonitor returns a Monitor that watches nothing yet.
func NewMonitor(find Finder, rig Rig, log hclog.Logger) *Monitor {
	return &Monitor{find: find, rig: rig, log: log}
}

// Watch applies the settings to the devices, in place of those of an earlier call. From then on
// the rig gets their readings, and has them paused while they are too hot. A card without sensors
// may mine, unless a setting asks for what it cannot have. After an error, all is as it was.
func (m *Monitor) Watch(devices []sdk.Device, settings Settings) error {
	next, err := m.plan(devices, settings)
	if err != nil {
		return err
	}
	leaving, joining := without(m.cards, next), without(next, m.cards)
	if err := restore(leaving); err != nil {
		m.log.Error("an earlier setting stays in force", "error", err)
	}
	if err := adjust(joining); err != nil {
		return errors.Join(err, restore(joining), adjust(leaving))
	}
	earlier := map[string]*guard{}
	for _, card := range leaving {
		card.stop()
		earlier[card.id] = card.guard
	}
	for _, card := range joining {
		if was := earlier[card.id]; was != nil {
			card.guard.succeed(was)
		}
		card.start(m.rig)
	}
	m.cards = next
	return nil
}

// Check finds what [Monitor.Watch] would refuse, as far as that shows without changing a card.
func (m *Monitor) Check(devices []sdk.Device, settings Settings) error {
	_, err := m.plan(devices, settings)
	return err
}

// Close stops watching, and takes back every change to a card.
func (m *Monitor) Close() error {
	cards := m.cards
	m.cards = nil
	for _, card := range cards {
		card.stop()
	}
	return restore(cards)
}

// plan changes no card. It keeps those that are watched already, if their settings are the same.
func (m *Monitor) plan(devices []sdk.Device, settings Settings) ([]*watched, error) {
	gpus := slices.DeleteFunc(slices.Clone(devices), func(d sdk.Device) bool {
		return d.Kind == sdk.Processor || d.Kind == sdk.EmulatedGPU
	})
	all, err := settings.resolve(gpus, m.log)
	if err != nil {
		return nil, err
	}
	var cards []*watched
	for i, gpu := range gpus {
		if at := slices.IndexFunc(m.cards, func(c *watched) bool { return c.id == gpu.ID && c.wishes == all[i] }); at >= 0 {
			cards = append(cards, m.cards[at])
			continue
		}
		log := m.log.With("card", gpu.ID)
		card, err := m.find(gpu)
		switch {
		case err == nil:
			var w *watched
			w, err = newWatched(card, gpu.ID, all[i], log)
			cards = append(cards, w)
		case all[i].guards() || all[i].adjusts():
			err = fmt.Errorf("cannot honour its temperature, power or clock setting: %w", err)
		default:
			log.Warn("no sensor readings and no thermal guard", "reason", err)
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s at %s: %w", gpu.Name, gpu.ID, err)
		}
	}
	return cards, nil
}

func without(cards, others []*watched) []*watched {
	return slices.DeleteFunc(slices.Clone(cards), func(card *watched) bool { return slices.Contains(others, card) })
}

func adjust(cards []*watched) error {
	for _, card := range cards {
		if err := card.adjust(); err != nil {
			return fmt.Errorf("the card at %s: %w", card.id, err)
		}
	}
	return nil
}

func restore(cards []*watched) (failures error) {
	for _, card := range cards {
		for _, undo := range slices.Backward(card.undo) {
			if err := undo(); err != nil {
				failures = errors.Join(failures, fmt.Errorf("restoring the card at %s: %w", card.id, err))
			}
		}
		card.undo = nil
	}
	return failures
}
