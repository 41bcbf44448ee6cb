package sdk

import (
	"context"
	"slices"
	"time"

	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

// This file is the queue's outgoing side: what the host is told, and when.

func (a *assignment) hasNews() bool { return a.done() || a.unsent.Hashes > 0 }

// reportDue reports whether the host should hear now. Each message wakes many threads in both
// processes, so news that can wait goes along with the next that cannot.
func (q *queue) reportDue() bool {
	ending := slices.ContainsFunc(q.assignments, func(a *assignment) bool { return !a.waiting() && a.running > 0 })
	return q.unsentSolutions > 0 || slices.ContainsFunc(q.assignments, func(a *assignment) bool {
		// Work that was dropped before it started can wait for the end of that which was running.
		return a.done() && (a.started > 0 || !ending) || a.hasNews() && time.Since(q.reportedAt) >= reportInterval
	})
}

func (q *queue) announceReady() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.notices = append(q.notices, &pluginpb.Event{Event: &pluginpb.Event_Ready{Ready: &pluginpb.Ready{}}})
	q.eventsDue.Signal()
}

// progress is [Env.Progress]. It passes on a step's start and end, and thins out what lies between.
func (q *queue) progress(step string, done, total uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if done > 0 && done < total && time.Since(q.progressAt) < reportInterval {
		return
	}
	q.latestProgress, q.progressAt = &pluginpb.Progress{Step: step, Done: done, Total: total}, time.Now()
	q.noteProgress()
}

// repeatProgress shows the host that the process lives while a driver starts or compiles, which
// they do in silence. It falls silent itself once a step has taken so long that it must be stuck.
func (q *queue) repeatProgress(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(reportInterval):
		}
		q.mu.Lock()
		if time.Since(q.progressAt) < longestSilentStep {
			q.noteProgress()
		}
		q.mu.Unlock()
	}
}

func (q *queue) noteProgress() {
	q.notices = slices.DeleteFunc(q.notices, func(e *pluginpb.Event) bool {
		return e.GetProgress() != nil && e.GetProgress().GetStep() == q.latestProgress.GetStep()
	})
	q.notices = append(q.notices, &pluginpb.Event{Event: &pluginpb.Event_Progress{Progress: q.latestProgress}})
	q.eventsDue.Signal()
}

// awaitEvents returns what is due for the host, or nothing once the queue is closed.
func (q *queue) awaitEvents() []*pluginpb.Event {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed {
		if events := q.collectEvents(); len(events) > 0 {
			if q.throttled {
				q.workChanged.Broadcast()
			}
			q.throttled = false
			return events
		}
		q.eventsDue.Wait()
	}
	return nil
}

func (q *queue) collectEvents() []*pluginpb.Event {
	q.cutReports()
	events := slices.Concat(q.notices, q.reports)
	q.notices, q.reports = nil, nil
	for _, event := range events {
		if report := event.GetReport(); report != nil {
			report.Throttled = q.throttled
			q.unsentSolutions -= len(report.Solutions)
		}
	}
	return events
}

// cutReports makes reports of the news so far, if that is due and no others await the sender.
func (q *queue) cutReports() {
	if len(q.reports) > 0 || !q.reportDue() {
		return
	}
	q.reportedAt = time.Now()
	for _, a := range q.assignments {
		if !a.hasNews() {
			continue
		}
		if a.refusal != nil && a.started == 0 {
			refusal := &pluginpb.Refusal{WorkId: a.id, Reason: a.refusal.Error()}
			q.reports = append(q.reports, &pluginpb.Event{Event: &pluginpb.Event_Refusal{Refusal: refusal}})
			continue
		}
		a.unsent.WorkId, a.unsent.Done = a.id, a.done()
		q.reports = append(q.reports, &pluginpb.Event{Event: &pluginpb.Event_Report{Report: a.unsent}})
		a.unsent = &pluginpb.Report{}
	}
	q.assignments = slices.DeleteFunc(q.assignments, (*assignment).done)
	q.eventsDue.Signal()
}
