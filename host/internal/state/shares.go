package state

import "time"

// Shares accounts for solutions: each that is found ends in exactly one of the four outcomes.
type Shares struct {
	Found    uint64
	Accepted uint64
	Rejected uint64
	// Stale solutions outlived their job or their connection.
	Stale uint64
	// Invalid solutions failed the host's checks, and were never sent.
	Invalid uint64

	// AcceptedDifficulty sums the difficulty of the accepted shares' jobs.
	AcceptedDifficulty float64
	// LastAccepted is zero until a share is accepted.
	LastAccepted time.Time
}

// Pending counts the solutions that are being checked or await an answer.
func (s Shares) Pending() uint64 { return s.Found - s.Accepted - s.Rejected - s.Stale - s.Invalid }

// Add counts the other's shares too.
func (s *Shares) Add(other Shares) {
	s.Found += other.Found
	s.Accepted += other.Accepted
	s.Rejected += other.Rejected
	s.Stale += other.Stale
	s.Invalid += other.Invalid
	s.AcceptedDifficulty += other.AcceptedDifficulty
	if other.LastAccepted.After(s.LastAccepted) {
		s.LastAccepted = other.LastAccepted
	}
}
