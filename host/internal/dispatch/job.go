package dispatch

import (
	"time"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

const (
	// A job with this many spaces to spare gives each device whole ones.
	plentifulSpaces = 1024
	// Otherwise a piece is what the device can do in pieceTime, so that fast and slow devices run
	// out together. It is at least a leastFraction'th of what is left, which costs the others
	// nothing and fills a device whose speed is not known yet.
	pieceTime     = 500 * time.Millisecond
	leastFraction = 4096
	// solutionsPerPiece bounds the memory that catches a piece's duplicates.
	solutionsPerPiece = 4096
)

// Job is a source's job on its way to the devices. It is safe for concurrent use.
type Job struct {
	source.Job
	Arrived time.Time
	// Void is closed once the job's solutions are no longer worth sending.
	Void <-chan struct{}
	// Tally is the pool's.
	Tally *state.Tally
	// Rehearsal marks a job that no pool has asked for, whose solutions are no news.
	Rehearsal bool

	search *search
}

// Open makes a job ready to hand out. It goes on where any earlier job with the same data stopped.
func (l *Ledger) Open(job source.Job, void <-chan struct{}, tally *state.Tally) *Job {
	if job.Expired != nil {
		void = job.Expired
	}
	first, _ := job.Template.Space(0)
	return &Job{Job: job, Arrived: time.Now(), Void: void, Tally: tally, search: l.find(first.Data)}
}

// IsVoid reports whether the job's solutions are stale.
func (j *Job) IsVoid() bool {
	select {
	case <-j.Void:
		return true
	default:
		return false
	}
}

// repeats reports whether work cut from the earlier job is as good as work cut from this one.
func (j *Job) repeats(earlier *Job) bool {
	return j.search == earlier.search && j.Tally == earlier.Tally && !earlier.IsVoid() &&
		j.Target == earlier.Target && j.Setup.Equal(earlier.Setup)
}

// cut returns the next piece for a device that does speed hashes a second, or nil if the job has
// no nonces left.
func (j *Job) cut(speed float64) *Piece {
	s := j.search
	s.mu.Lock()
	defer s.mu.Unlock()
	space, _ := j.Template.Space(s.space)
	start, left := s.unspent(space)
	for left == 0 {
		var exists bool
		if space, exists = j.Template.Space(s.space + 1); !exists {
			return nil
		}
		s.space, s.spent = s.space+1, nil
		start, left = s.unspent(space)
	}

	wanted := solutionsPerPiece * j.Target.HashesPerSolution()
	if _, plentiful := j.Template.Space(s.space + plentifulSpaces); !plentiful {
		wanted = min(wanted, max(speed*pieceTime.Seconds(), float64(left/leastFraction), 1))
	}
	count := left
	if wanted < float64(left) {
		count = uint64(wanted)
	}
	s.spend(start, count)
	work := sdk.Work{Data: space.Data, Start: start, Count: count, Target: j.Target, Setup: j.Setup}
	return &Piece{Work: work, Job: j, Space: s.space}
}
