package sdk

import (
	"testing"
	"testing/synctest"
	"time"

	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

func TestANewBlockCostsOneBundleOfReports(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(t.Context())
		newBlock := func(ids ...uint64) {
			command := &pluginpb.Assign{Preempt: true}
			for _, id := range ids {
				command.Work = append(command.Work, &pluginpb.Work{Id: id, Data: make([]byte, 80), Count: 1000, Target: make([]byte, 32)})
			}
			if err := q.assign(command, Header); err != nil {
				t.Fatal(err)
			}
		}
		start := func() (finish func()) {
			a, batch := q.take(Setup{}, 10)
			return func() { q.finish(a, batch.Count, nil) }
		}
		want := func(when string, reports int) {
			if events := q.collectEvents(); len(events) != reports {
				t.Errorf("%s the host is told %v", when, events)
			}
		}
		newBlock(1, 2)
		start()()
		want("after the first batch", 1)
		finish := start()
		newBlock(3, 4)
		want("while the old block's batch runs", 0)
		finish()
		want("once that has ended", 2)
		start()()
		want("after the new block's first batch", 0)
		time.Sleep(reportInterval)
		start()()
		want("a while later", 1)
		newBlock()
		want("after a pause with no batch running", 2)
	})
}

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
