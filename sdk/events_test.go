package sdk

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestASilentStepOfOpeningIsVouchedForButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(t.Context())
		go q.repeatProgress(t.Context())
		said := func(after time.Duration) (steps []string) {
			time.Sleep(after)
			q.mu.Lock()
			q.collectEvents()
			q.mu.Unlock()
			time.Sleep(time.Second)
			q.mu.Lock()
			defer q.mu.Unlock()
			for _, event := range q.collectEvents() {
				steps = append(steps, event.GetProgress().GetStep())
			}
			return steps
		}
		if steps := said(longestSilentStep / 2); len(steps) != 1 {
			t.Errorf("before any step the host is told %q", steps)
		}
		q.progress("compiling", 0, 2)
		if steps := said(longestSilentStep - 2*time.Second); len(steps) != 1 || steps[0] != "compiling" {
			t.Errorf("during a long step the host is told %q", steps)
		}
		if steps := said(2 * time.Second); len(steps) != 0 {
			t.Errorf("of a stuck step the host is told %q", steps)
		}
	})
}
