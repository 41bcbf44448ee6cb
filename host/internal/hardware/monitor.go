package hardware

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

const (
	readInterval = time.Second
	// readTimeout is how long the last readings stand while the driver does not answer.
	readTimeout = 5 * time.Second
	pauseReason = "too hot"
)

// Rig is what a [Monitor] reports to. Devices are named by [sdk.Device.ID].
type Rig interface {
	SetReadings(id string, readings state.Readings)
	Pause(id, reason string) error
	Resume(id, reason string) error
}

// Monitor looks after the selected GPUs, and never touches another.
type Monitor struct {
	cards []*watched
	undo  []Undo
}

type watched struct {
	Card
	id     string
	wishes wishes
	guard  *guard
	log    hclog.Logger
}

// Open finds the devices' cards and applies the settings. A card without sensors may mine, unless
// a setting asks for what it cannot have. After an error, every card is as it was.
func Open(devices []sdk.Device, settings Settings, find Finder, log hclog.Logger) (*Monitor, error) {
	gpus := slices.DeleteFunc(slices.Clone(devices), func(d sdk.Device) bool {
		return d.Kind == sdk.Processor || d.Kind == sdk.EmulatedGPU
	})
	all, err := settings.resolve(gpus, log)
	if err != nil {
		return nil, err
	}
	m := &Monitor{}
	for i, gpu := range gpus {
		if err := m.add(gpu, all[i], find, log.With("device", gpu.ID)); err != nil {
			return nil, fmt.Errorf("%s at %s: %w", gpu.Name, gpu.ID, err)
		}
	}
	for _, card := range m.cards {
		if err := m.adjust(card); err != nil {
			return nil, errors.Join(fmt.Errorf("the card at %s: %w", card.id, err), m.Close())
		}
	}
	return m, nil
}

func (m *Monitor) add(gpu sdk.Device, w wishes, find Finder, log hclog.Logger) error {
	wantsGuard := w.stop.number != never && (w.stop.number != 0 || w.start.number != 0)
	card, err := find(gpu)
	if err != nil {
		if wantsGuard || w.adjusts() {
			return fmt.Errorf("cannot honour its temperature, power or clock setting: %w", err)
		}
		log.Warn("no sensor readings and no thermal guard", "reason", err)
		return nil
	}
	if wantsGuard && card.Read().Celsius == nil {
		return errors.New("cannot honour --tstop or --tstart: it gives no temperature")
	}
	if _, adjustable := card.(Adjustable); w.adjusts() && !adjustable {
		return errors.New("adit sets power limits and clocks on NVIDIA cards only")
	}
	guard, err := newGuard(card, w, log)
	if err != nil {
		return err
	}
	log.Debug("thermal guard", "stop", guard.stop, "start", guard.start)
	m.cards = append(m.cards, &watched{card, gpu.ID, w, guard, log})
	return nil
}

func (m *Monitor) adjust(w *watched) error {
	if !w.wishes.adjusts() {
		return nil
	}
	card := w.Card.(Adjustable)
	watts := w.wishes.power.number
	if w.wishes.power.percent {
		stock, err := card.DefaultPowerLimit()
		if err != nil {
			return fmt.Errorf("power limit: %w", err)
		}
		watts *= stock / 100
	}
	for _, change := range []struct {
		name, unit string
		value      float64
		apply      func(float64) (Undo, error)
	}{
		{"power limit", "W", watts, card.LimitPower},
		{"core clock lock", "MHz", w.wishes.core.number, card.LockCoreClock},
		{"memory clock lock", "MHz", w.wishes.memory.number, card.LockMemoryClock},
	} {
		if change.value == 0 {
			continue
		}
		undo, err := change.apply(change.value)
		if err != nil {
			return fmt.Errorf("%s: %w", change.name, err)
		}
		w.log.Info(fmt.Sprintf("%s set to %.0f %s until adit exits", change.name, change.value, change.unit))
		m.undo = append(m.undo, func() error {
			if err := undo(); err != nil {
				return fmt.Errorf("the card at %s keeps its %s: %w", w.id, change.name, err)
			}
			return nil
		})
	}
	return nil
}

// Close takes back every change to a card.
func (m *Monitor) Close() error {
	var failures error
	for _, undo := range slices.Backward(m.undo) {
		failures = errors.Join(failures, undo())
	}
	m.undo = nil
	return failures
}

// Run gives the rig readings, and pauses its cards while they are too hot, until ctx ends.
func (m *Monitor) Run(ctx context.Context, rig Rig) {
	var watchers sync.WaitGroup
	for _, card := range m.cards {
		watchers.Go(func() { card.watch(ctx, rig) })
	}
	watchers.Wait()
}

func (w *watched) watch(ctx context.Context, rig Rig) {
	// A call to the driver of a failing card may never return, so nothing waits for this one.
	samples := make(chan state.Readings)
	go w.sample(ctx, samples)
	for {
		var readings state.Readings
		select {
		case readings = <-samples:
		case <-time.After(readTimeout):
		case <-ctx.Done():
			return
		}
		rig.SetReadings(w.id, readings)
		if !w.guard.observe(readings.Celsius) {
			continue
		}
		act := rig.Resume
		if w.guard.hot {
			act = rig.Pause
		}
		if err := act(w.id, pauseReason); err != nil {
			w.log.Error("the thermal guard could not act", "error", err)
		}
	}
}

func (w *watched) sample(ctx context.Context, samples chan<- state.Readings) {
	for {
		select {
		case samples <- w.Read():
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(readInterval):
		case <-ctx.Done():
			return
		}
	}
}
