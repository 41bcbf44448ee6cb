package dispatch

import (
	"errors"
	"fmt"
	"time"

	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

const (
	// A device holds lead's worth of work, so that it outlasts a pause of the host.
	lead = time.Second
	// It holds at least the piece that it is on and the next. It needs more than a few only while
	// solutions flood, and then it is throttled anyway.
	minPieces = 2
	maxPieces = 64
	// speedWindow is long enough that two reports in quick succession cannot fake a high speed.
	speedWindow = 100 * time.Millisecond
)

// Piece is the part of a job that one device was given.
type Piece struct {
	sdk.Work
	Job *Job
	// Space is the job's space that the work lies in.
	Space uint64
	// Successor is the job that preempted the piece, if one did.
	Successor *Job

	hashed    uint64
	preempted bool
	found     map[uint64]struct{}
}

// Claim refuses a nonce that cannot be a new solution of this piece. Pieces do not overlap, so
// one that passes is no duplicate anywhere. It belongs to the goroutine that owns the [Queue].
func (p *Piece) Claim(nonce uint64) error {
	if !p.Contains(nonce) {
		return errors.New("the nonce is outside the range that the device was given")
	}
	if _, found := p.found[nonce]; found {
		return errors.New("the device has returned the nonce before")
	}
	if p.found == nil {
		p.found = map[uint64]struct{}{}
	}
	p.found[nonce] = struct{}{}
	return nil
}

// Queue is the host's record of the work on one plugin stream. Its zero value is empty.
type Queue struct {
	job    *Job
	pieces map[uint64]*Piece
	lastID uint64

	speed        float64
	windowStart  time.Time
	windowHashes uint64
}

// Follow makes the job, which may be nil, the one that [Queue.Fill] cuts from. It reports whether
// the device must be preempted.
func (q *Queue) Follow(job *Job) (preempt bool) {
	earlier := q.job
	q.job = job
	// Preempted nonces are never handed out again, which a limited space could not afford each
	// time that a pool repeats itself.
	if job == earlier || job != nil && earlier != nil && job.repeats(earlier) {
		return false
	}
	for _, piece := range q.pieces {
		if !piece.preempted {
			preempt, piece.preempted, piece.Successor = true, true, job
		}
	}
	return preempt
}

// Fill returns the work that the device needs in order to stay busy.
func (q *Queue) Fill() []client.Assignment {
	if q.pieces == nil {
		q.pieces = map[uint64]*Piece{}
	}
	var work []client.Assignment
	pieces, ahead := q.ahead()
	for q.job != nil && len(q.pieces) < pluginpb.MaxQueuedWork &&
		(pieces < minPieces || pieces < maxPieces && ahead < q.speed*lead.Seconds()) {
		piece := q.job.cut(q.speed)
		if piece == nil {
			break
		}
		q.lastID++
		q.pieces[q.lastID] = piece
		work = append(work, client.Assignment{ID: q.lastID, Work: piece.Work})
		pieces, ahead = pieces+1, ahead+float64(piece.Count)
	}
	return work
}

func (q *Queue) ahead() (pieces int, nonces float64) {
	for _, piece := range q.pieces {
		if !piece.preempted {
			pieces, nonces = pieces+1, nonces+float64(piece.Count-piece.hashed)
		}
	}
	return pieces, nonces
}

// Empty reports whether the device has had its last word on every piece.
func (q *Queue) Empty() bool { return len(q.pieces) == 0 }

// Record books a report and returns its piece. An error means that the plugin is not to be trusted.
func (q *Queue) Record(now time.Time, report client.Report) (*Piece, error) {
	piece := q.pieces[report.WorkID]
	if piece == nil {
		return nil, fmt.Errorf("the plugin reported on work %d, which it does not hold", report.WorkID)
	}
	if report.Hashes > piece.Count-piece.hashed {
		return nil, fmt.Errorf("the plugin claims %d more hashes where %d were left", report.Hashes, piece.Count-piece.hashed)
	}
	piece.hashed += report.Hashes
	if report.Done {
		if !piece.preempted && piece.hashed < piece.Count {
			return nil, fmt.Errorf("the plugin gave up after %d of %d nonces", piece.hashed, piece.Count)
		}
		delete(q.pieces, report.WorkID)
	}
	q.windowHashes += report.Hashes
	if elapsed := now.Sub(q.windowStart); elapsed >= speedWindow {
		q.speed = state.Span{Hashes: q.windowHashes, Duration: elapsed}.Rate()
		q.windowStart, q.windowHashes = now, 0
	}
	return piece, nil
}

// Remove forgets refused work, and returns its piece if there is one.
func (q *Queue) Remove(id uint64) *Piece {
	piece := q.pieces[id]
	delete(q.pieces, id)
	return piece
}
