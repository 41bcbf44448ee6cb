package state

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
)

func TestMeter(t *testing.T) {
	const rate = 5000
	var meter Meter
	now := time.Unix(1e9, 0)
	mine := func(length time.Duration) {
		for range length / (200 * time.Millisecond) {
			now = now.Add(200 * time.Millisecond)
			meter.Add(now, rate/5, 200*time.Millisecond)
		}
	}
	want := func(when string, current, average float64) {
		t.Helper()
		if got := meter.Rate(now); math.Abs(got-current) > rate/10 || current == 0 && got != 0 {
			t.Errorf("%s the rate is %v, not %v", when, got, current)
		}
		if got := meter.AverageRate(now); math.Abs(got-average) > rate/100 {
			t.Errorf("%s the average is %v, not %v", when, got, average)
		}
	}

	want("before any report", 0, 0)
	mine(400 * time.Millisecond)
	want("after two reports", rate, rate)
	mine(time.Minute)
	now = now.Add(150 * time.Millisecond)
	if got := meter.Rate(now); got != rate {
		t.Errorf("between reports the rate is %v", got)
	}
	now = now.Add(5 * time.Second)
	want("five seconds into a hang", rate/2, rate*60/65)
	now = now.Add(55 * time.Second)
	want("a minute into it", 0, rate/2)
	mine(2 * time.Second)
	want("two seconds after it", rate, rate*62/122)
	now = now.Add(16 * time.Second)
	mine(8 * time.Second)
	want("after a restart by the watchdog", rate, rate*70/146)
	if mine(time.Hour); len(meter.recent) > 12 {
		t.Errorf("the meter keeps %d samples", len(meter.recent))
	}
}

func TestTallyBoundsReasons(t *testing.T) {
	var tally Tally
	for i := range 1000 {
		tally.Note(0, fmt.Sprint(i, strings.Repeat("x", 5000)))
	}
	_, reasons := tally.Answers()
	if len(reasons) != maxReasons+1 || reasons[otherReasons] != 1000-maxReasons {
		t.Errorf("there are %d reasons, and %d others", len(reasons), reasons[otherReasons])
	}
	for reason := range reasons {
		if len(reason) > maxReasonLength {
			t.Errorf("a reason has %d bytes", len(reason))
		}
	}
}

func TestMeterIsSteadyBetweenSlowLaunches(t *testing.T) {
	const rate, launch = 1000, 12 * time.Second
	var meter Meter
	now := time.Unix(1e9, 0)
	for range 3 {
		now = now.Add(launch)
		meter.Add(now, rate*12, launch)
	}
	for _, wait := range []time.Duration{0, launch / 2, launch} {
		if current, average := meter.Rate(now.Add(wait)), meter.AverageRate(now.Add(wait)); current != rate || average != rate {
			t.Errorf("%v after a report the rate is %v, and its average %v", wait, current, average)
		}
	}
	if got := meter.Rate(now.Add(2 * launch)); got != 0 {
		t.Errorf("with a report overdue the rate is %v", got)
	}
}

func TestMeterCountsWholeRoundsOfSlowLaunches(t *testing.T) {
	const rate, launch, began = 1000, 12 * time.Second, 1e9
	for _, lags := range [][]time.Duration{
		{0, 0}, {0, 300 * time.Millisecond}, {0, time.Second}, {0, launch / 3}, {0, launch / 2},
		{0, time.Second, 2 * time.Second, 3 * time.Second},
	} {
		var meter Meter
		last := time.Unix(began, 0)
		for round := range time.Duration(5) {
			for _, lag := range lags {
				now := time.Unix(began, 0).Add((round+1)*launch + lag)
				if current := meter.Rate(now); round > 1 && current != rate {
					t.Errorf("lanes at %v, round %d: just before a report the rate is %v", lags, round, current)
				}
				meter.Add(now, uint64(rate*12/len(lags)), now.Sub(last))
				last = now
				if current, measured := meter.Rate(now), meter.Measured().Rate(); round > 0 && (current != rate || measured != rate) {
					t.Errorf("lanes at %v, round %d: the rate is %v, and %v was measured", lags, round, current, measured)
				}
			}
		}
		if meter.Hashes() != 5*12*rate {
			t.Errorf("lanes at %v: %d hashes", lags, meter.Hashes())
		}
	}
}
