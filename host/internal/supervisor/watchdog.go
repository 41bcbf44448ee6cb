package supervisor

import (
	"errors"
	"fmt"
	"time"
)

var errFrozen = errors.New("the plugin is frozen")

// watchdog fails a session whose plugin owes work and delivers none. It fires on a goroutine of
// its own, because a frozen plugin can block the session in a send.
type watchdog struct {
	fail     func(error)
	patience time.Duration
	timer    *time.Timer
	started  time.Time
}

// watch sets how long the plugin may be silent; 0 means for ever. Repeating a value does not
// restart the clock, so a stream of new jobs cannot hide a frozen plugin.
func (w *watchdog) watch(patience time.Duration) {
	if patience == w.patience {
		return
	}
	if w.patience > 0 {
		w.timer.Stop()
	}
	if w.patience = patience; patience > 0 {
		w.started = time.Now()
		w.timer = time.AfterFunc(patience, func() {
			w.fail(fmt.Errorf("%w: no finished work and no progress for %s", errFrozen, patience))
		})
	}
}

// reassure restarts the clock, and returns what it showed.
func (w *watchdog) reassure(now time.Time) (silence time.Duration) {
	if w.patience == 0 {
		return 0
	}
	w.timer.Reset(w.patience)
	silence, w.started = now.Sub(w.started), now
	return silence
}
