package supervisor

import (
	"fmt"
	"time"
)

// watchdog fails a session whose plugin owes work and delivers none. It fires on a goroutine of
// its own, because a frozen plugin can block the session in a send.
type watchdog struct {
	fail     func(error)
	patience time.Duration
	timer    *time.Timer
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
		w.timer = time.AfterFunc(patience, func() {
			w.fail(fmt.Errorf("the plugin is frozen: no finished work and no progress for %s", patience))
		})
	}
}

// reassure restarts the clock.
func (w *watchdog) reassure() {
	if w.patience > 0 {
		w.timer.Reset(w.patience)
	}
}
