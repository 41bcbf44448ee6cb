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

// The host takes a rate from one round's first report to the next's, so it must not be luck how
// many lanes that report covers.
func TestLanesThatEndTogetherAreCountedInWholeRounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lanes, size = 4, 10
		q := newQueue(t.Context())
		work := &pluginpb.Work{Id: 1, Data: make([]byte, 80), Count: 1000, Target: make([]byte, 32)}
		if err := q.assign(&pluginpb.Assign{Work: []*pluginpb.Work{work}}, Header); err != nil {
			t.Fatal(err)
		}
		var total uint64
		for round, beforeTheSenderWakes := range []int{2, 1, 4, 3, 1} {
			time.Sleep(10 * time.Second)
			var events []*pluginpb.Event
			for lane := 1; lane <= lanes; lane++ {
				a, batch := q.take(Setup{}, size)
				if q.finish(a, batch.Count, nil); lane >= beforeTheSenderWakes {
					events = append(events, q.collectEvents()...)
				}
			}
			if got, want := total+events[0].GetReport().GetHashes(), uint64((round*lanes+1)*size); got != want {
				t.Errorf("round %d's first report brings the count to %d, want %d", round, got, want)
			}
			for _, event := range events {
				total += event.GetReport().GetHashes()
			}
		}
	})
}
