package state

import "time"

const (
	// RateWindow is the time that a current rate covers.
	RateWindow = 10 * time.Second
	// sampleSpacing bounds the samples in a window, however often a device reports.
	sampleSpacing = RateWindow / 10
	// reportGap is the longest silence that is put down to the rhythm of reports, unless launches
	// are slower. A longer one counts as time without hashing.
	reportGap = time.Second
)

// Span is the hashes finished in a stretch of time.
type Span struct {
	Hashes   uint64
	Duration time.Duration
}

// Rate returns hashes a second, or 0 for a span of no time.
func (s Span) Rate() float64 {
	if s.Duration <= 0 {
		return 0
	}
	return float64(s.Hashes) / s.Duration.Seconds()
}

// sample is a running total of hashes.
type sample struct {
	at    time.Time
	total uint64
}

// Meter turns reports of finished hashes into rates. A report does not say when its hashes began,
// so a rate starts at one report and counts those after it. The zero value is ready for use.
type Meter struct {
	total         uint64
	first, latest sample
	// recent starts with the last sample before the window.
	recent []sample
	// launch is how long the device worked for the latest sample.
	launch time.Duration
}

// Add records hashes that were finished by now, after the device had worked in silence for a time.
func (m *Meter) Add(now time.Time, hashes uint64, silence time.Duration) {
	m.total += hashes
	// Slow launches that run side by side end one soon after another. A rate has to run from one
	// such round to the same place in another, so the rest of a round counts with the next.
	if m.launch > reportGap && now.Sub(m.latest.at) < m.launch*3/4 {
		return
	}
	m.latest, m.launch = sample{now, m.total}, silence
	if len(m.recent) == 0 {
		m.first = m.latest
	}
	if len(m.recent) == 0 || now.Sub(m.recent[len(m.recent)-1].at) >= sampleSpacing {
		m.recent = append(m.recent, m.latest)
	}
	m.recent = m.window(now)
}

func (m *Meter) window(now time.Time) []sample {
	recent := m.recent
	for len(recent) > 1 && now.Sub(recent[1].at) >= RateWindow {
		recent = recent[1:]
	}
	// What lies before a long silence would hold the rate down long after hashing has resumed.
	if len(recent) > 2 && recent[1].at.Sub(recent[0].at) > RateWindow {
		recent = recent[1:]
	}
	return recent
}

// Hashes returns the total.
func (m *Meter) Hashes() uint64 { return m.total }

// Measured returns what lies between the first report and the latest, in whole rounds of launches.
func (m *Meter) Measured() Span { return m.since(m.first, m.latest.at) }

// Rate returns the rate over the last [RateWindow], or over the last launch where that is longer.
func (m *Meter) Rate(now time.Time) float64 {
	if now = m.settle(now); now.Sub(m.latest.at) >= RateWindow {
		return 0
	}
	return m.since(m.window(now)[0], now).Rate()
}

// AverageRate returns the rate since the first report.
func (m *Meter) AverageRate(now time.Time) float64 { return m.since(m.first, m.settle(now)).Rate() }

// settle moves a time back to the latest report, if the next is not yet overdue.
func (m *Meter) settle(now time.Time) time.Time {
	if now.Sub(m.latest.at) < max(reportGap, 2*m.launch) {
		return m.latest.at
	}
	return now
}

func (m *Meter) since(start sample, now time.Time) Span {
	return Span{m.latest.total - start.total, now.Sub(start.at)}
}
