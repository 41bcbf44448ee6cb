package cli

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// hangupWindow is the most time between a terminal's end and its SIGHUP, in either order.
const hangupWindow = 5 * time.Second

// terminalWatch tells the SIGHUP of a closed terminal from one that asks for a reload. A service has
// no terminal, and a job that its shell has disowned loses it without a signal.
type terminalWatch struct{ lastSeen, lastSignal time.Time }

// hasHungUp must be called more often than the window passes, and at each SIGHUP.
func (w *terminalWatch) hasHungUp(signalled bool) bool {
	if signalled {
		w.lastSignal = time.Now()
	}
	if terminal, err := os.Open("/dev/tty"); err == nil {
		terminal.Close()
		w.lastSeen = time.Now()
		return false
	}
	return !w.lastSignal.IsZero() && w.lastSignal.Sub(w.lastSeen).Abs() < hangupWindow
}

// unlessHungUp drops the error of writing to a terminal that has closed, where no one misses the text.
func unlessHungUp(w io.Writer, err error) error {
	if errors.Is(err, syscall.EIO) && hasMode(w, os.ModeCharDevice) {
		return nil
	}
	return err
}
