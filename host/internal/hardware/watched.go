package hardware

import (
	"context"
	"errors"
	"fmt"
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

// watched is one card under one set of wishes.
type watched struct {
	Card
	id     string
	wishes wishes
	// watts is the power limit that the wishes come to, or 0.
	watts float64
	guard *guard
	log   hclog.Logger
	undo  []Undo
	// stop ends the watch, and waits for that.
	stop func()
}

func newWatched(card Card, id string, w wishes, log hclog.Logger) (*watched, error) {
	if w.guards() && card.Read().Celsius == nil {
		return nil, errors.New("cannot honour --tstop or --tstart: it gives no temperature")
	}
	if _, adjustable := card.(Adjustable); w.adjusts() && !adjustable {
		return nil, errors.New("adit sets power limits and clocks on NVIDIA cards only")
	}
	watts, err := powerLimit(card, w.power)
	if err != nil {
		return nil, fmt.Errorf("power limit: %w", err)
	}
	guard, err := newGuard(card, w, log)
	return &watched{Card: card, id: id, wishes: w, watts: watts, guard: guard, log: log}, err
}

func powerLimit(card Card, wish amount) (watts float64, err error) {
	if wish.number == 0 {
		return 0, nil
	}
	allowed, err := card.(Adjustable).PowerRange()
	if err != nil {
		return 0, err
	}
	if watts = wish.number; wish.percent {
		watts = watts * allowed.Default / 100
	}
	if watts < allowed.Least || watts > allowed.Most {
		return 0, sdk.Invalidf("%g W is outside the card's range, %g to %g W", watts, allowed.Least, allowed.Most)
	}
	return watts, nil
}

func (w *watched) adjust() error {
	if !w.wishes.adjusts() {
		return nil
	}
	card := w.Card.(Adjustable)
	for _, change := range []struct {
		name, unit string
		value      float64
		apply      func(float64) (Undo, error)
	}{
		{"power limit", "W", w.watts, card.LimitPower},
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
		w.undo = append(w.undo, undo)
	}
	return nil
}

func (w *watched) start(rig Rig) {
	w.guard.announce()
	ctx, cancel := context.WithCancel(context.Background())
	samples := make(chan state.Readings)
	// A call to the driver of a failing card may never return, so nothing waits for this one.
	go w.sample(ctx, samples)
	var watcher sync.WaitGroup
	watcher.Go(func() { w.watch(ctx, samples, rig) })
	w.stop = func() {
		cancel()
		watcher.Wait()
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

func (w *watched) watch(ctx context.Context, samples <-chan state.Readings, rig Rig) {
	for {
		var readings state.Readings
		select {
		case readings = <-samples:
		case <-time.After(readTimeout):
		case <-ctx.Done():
			return
		}
		rig.SetReadings(w.id, readings)
		act := rig.Resume
		if w.guard.tooHot(readings) {
			act = rig.Pause
		}
		// This fails only for a device that the rig is yet to be given, and is said again each time.
		_ = act(w.id, pauseReason)
	}
}
