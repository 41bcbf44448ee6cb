//go:build bench && linux

package main

import (
	"context"
	"errors"
	"math"
	"os"
	"strings"
	"testing"
	"time"
)

func TestReportGoesOnAfterAFailureAndPicksRows(t *testing.T) {
	o, err := parseOptions([]string{"--run", "^rates/", "--skip", "slow"})
	if err != nil {
		t.Fatal(err)
	}
	gives := func(err error, cells ...any) func(context.Context) ([]any, error) {
		return func(context.Context) ([]any, error) { return cells, err }
	}
	var out strings.Builder
	err = (&suite{options: o}).report(t.Context(), &out, []table{
		{"rates", []string{"Hash rate ", "Load"}, []row{
			{"bad", gives(errors.New("a|b\nc"))}, {"slow", nil}, {"good", gives(nil, rate(17_164_000_000), ratio(0.993))},
		}},
		{"other", []string{"Load"}, []row{{"unpicked", nil}}},
	})
	const want = `
### rates

|      |  Hash rate |    Load |
|---|--:|--:|
| bad  | FAILED: a\|b c |
| good | 17.16 GH/s |   99.3% |
`
	if out.String() != want || err == nil || err.Error() != "1 of 2 rows failed" {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestLogGivesSwitchTimesAndTheFirstError(t *testing.T) {
	log := parseLog([]byte(`{"@message":"left the old block","@timestamp":"2030-01-01T00:00:00Z","after":"1s","job":"1"}
{"@message":"left the old block","@timestamp":"2030-01-01T00:00:02Z","after":"900µs","job":"2"}
{"@message":"left the old block","@timestamp":"2030-01-01T00:00:02Z","after":"17.2ms","job":"2"}
{"@message":"left the old block","@timestamp":"2030-01-01T00:00:03Z","after":"9ms","job":"3"}
{"@message":"another line","@timestamp":"2030-01-01T00:00:03Z","after":"40ms","job":"3"}
{"@message":"left the old block","@timestamp":"2030-01-01T00:00:04Z","after":"24ms","job":"4"}
{"@level":"info","@message":"a field of another type","job":7}
adit: unknown flag
{"@level":"error","@message":"later"}
`))
	if got := switchTimes(log, log[0].Time.Add(time.Second)); got != "17, 24 ms" {
		t.Errorf("switch times: %s", got)
	}
	if err := firstError(log); err == nil || err.Error() != "adit: unknown flag" {
		t.Errorf("first error: %v", err)
	}
}

func TestLoadAndMemoryOfSamples(t *testing.T) {
	const ms = time.Millisecond
	samples := []sample{
		{time.Unix(0, 0), usage{0, 9}, map[int]usage{1: {0, 50}}},
		{time.Unix(1, 0), usage{500 * ms, 5}, map[int]usage{1: {900 * ms, 20}, 2: {0, 20}, 3: {0, 20}}},
		{time.Unix(3, 0), usage{750 * ms, 5}, map[int]usage{1: {1400 * ms, 20}, 2: {500 * ms, 20}, 3: {125 * ms, 1}}},
		{time.Unix(4, 0), usage{}, nil},
	}
	if got, known := loadBetween(samples, time.Unix(1, 0), time.Unix(3, 0), 3); !known || got != (load{0.125, 0.5, 0.0625}) {
		t.Errorf("load: %v, %v", got, known)
	}
	if _, known := loadBetween(samples, time.Unix(2, 0), time.Unix(3, 0), 3); known {
		t.Error("one sample gave a load")
	}
	if host, plugins := peakMemory(samples); host != 9 || plugins != 60 {
		t.Errorf("peaks: %d and %d", host, plugins)
	}
	if own := usageOf(os.Getpid()); own.cpu == 0 || own.memory == 0 {
		t.Errorf("this process uses %+v", own)
	}
}

func TestDifficultyAndRange(t *testing.T) {
	// Litecoin's pools count 65,536 hashes, and a little more, for a share of difficulty 1.
	if got := (workload{multiplier: 65536}).difficulty(16 * 65537); math.Abs(got-16) > 1e-6 {
		t.Errorf("difficulty: %v", got)
	}
	for r, want := range map[rate]uint64{17e9: 1 << 32, 1.5e6: 3e6, 20: 100} {
		if got := rangeFor(r, 2, longestRange); got != want {
			t.Errorf("range at %s: %d, not %d", r, got, want)
		}
	}
}
