package sdk_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

var everyHash = sdk.TargetOneIn(1)

func TestEveryNonceIsHashedOnce(t *testing.T) {
	device := &fakeDevice{}
	stream := open(t, fakePlugin(device))
	var total uint64
	for id, r := range [][2]uint64{{0, 0}, {7, 1}, {1<<32 - 100, 5003}, {math.MaxUint64 - 998, 999}} {
		solutions, err := stream.Search(work(uint64(id+1), r[0], r[1], everyHash))
		must(t, err)
		if uint64(len(solutions)) != r[1] {
			t.Fatalf("%d nonces from %d gave %d solutions", r[1], r[0], len(solutions))
		}
		for i, solution := range solutions {
			if solution.Nonce != r[0]+uint64(i) {
				t.Fatalf("solution %d from %d has the nonce %d", i, r[0], solution.Nonce)
			}
		}
		total += r[1]
	}
	if device.hashed() != total {
		t.Errorf("the device hashed %d nonces for %d", device.hashed(), total)
	}
}

func TestPreemptedWorkReportsWhatWasHashed(t *testing.T) {
	device := &fakeDevice{}
	stream := open(t, fakePlugin(device))
	must(t, stream.Assign(work(1, 0, 1<<60, sdk.Target{}), work(2, 0, 1<<60, sdk.Target{})))
	reported := await(t, stream, func(client.Report) bool { return true }).Hashes
	must(t, stream.Preempt(work(3, 0, 100, sdk.Target{})))
	for open := 3; open > 0; {
		report := await(t, stream, func(client.Report) bool { return true })
		if reported += report.Hashes; report.Done {
			open--
		}
		if report.WorkID == 2 && report.Hashes > 0 {
			t.Error("work was started after it was preempted")
		}
	}
	if reported != device.hashed() {
		t.Errorf("%d hashes were reported and %d made", reported, device.hashed())
	}
}

func TestFloodStopsTheDeviceButNotAPreemption(t *testing.T) {
	device := &fakeDevice{}
	stream := open(t, fakePlugin(device))
	must(t, stream.Assign(work(1, 0, 1<<60, everyHash)))
	for before := uint64(0); before == 0 || before != device.hashed(); time.Sleep(100 * time.Millisecond) {
		if before = device.hashed(); before > 50_000 {
			t.Fatalf("the device found %d solutions that nobody took", before)
		}
	}
	await(t, stream, func(r client.Report) bool { return r.Throttled })
	must(t, stream.Preempt(work(2, 0, 1, everyHash)))
	await(t, stream, lastReportOn(2))
}

func TestDeviceKeepsToTheSolutionLimit(t *testing.T) {
	device := &fakeDevice{}
	stream := open(t, fakePlugin(device))
	must(t, stream.LimitSolutions(100))
	must(t, stream.Assign(work(1, 0, 1<<60, everyHash)))
	found := 0
	reach := func(limit int) {
		await(t, stream, func(r client.Report) bool {
			found += len(r.Solutions)
			return found >= limit
		})
	}
	reach(100)
	must(t, stream.LimitSolutions(130))
	reach(130)
	must(t, stream.Preempt())
	if last := await(t, stream, lastReportOn(1)); found != 130 || last.Hashes > 0 {
		t.Errorf("the device found %d solutions, and then did %d more hashes", found, last.Hashes)
	}
}

func TestBadWorkIsRefusedAndTheDeviceGoesOn(t *testing.T) {
	device := &fakeDevice{prepare: func(context.Context, sdk.Env, sdk.Setup) error { return sdk.Invalidf("unknown seed") }}
	stream := open(t, fakePlugin(device))
	short, seeded := work(1, 0, 1, everyHash), work(3, 0, 1, everyHash)
	short.Data, seeded.Setup.Seed = short.Data[:31], []byte{1}
	for reason, bad := range map[string]client.Assignment{
		"32 bytes of data": short, "past the last nonce": work(2, math.MaxUint64, 2, everyHash), "unknown seed": seeded,
	} {
		if _, err := stream.Search(bad); !errors.Is(err, sdk.ErrInvalid) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want a refusal for %q", err, reason)
		}
	}
	if solutions, err := stream.Search(work(4, 0, 5, everyHash)); len(solutions) != 5 {
		t.Errorf("good work then gave %d solutions and %v", len(solutions), err)
	}
}

func TestOnlyAnotherSeedCancelsAPreparation(t *testing.T) {
	started := make(chan sdk.Setup, 8)
	stream := open(t, fakePlugin(&fakeDevice{prepare: func(ctx context.Context, env sdk.Env, setup sdk.Setup) error {
		started <- setup
		if setup.Seed[0] == 1 {
			env.Progress("building", 0, 2)
			<-ctx.Done()
		}
		return ctx.Err()
	}}))
	at := func(id uint64, seed byte) client.Assignment {
		w := work(id, 0, 10, sdk.Target{})
		w.Setup = sdk.Setup{Seed: []byte{seed}, Height: id, HasHeight: true}
		return w
	}
	must(t, stream.Assign(at(1, 1)))
	await(t, stream, func(p client.Progress) bool { return p.Step == "building" })
	must(t, stream.Preempt(at(2, 1)))
	await(t, stream, lastReportOn(1))
	must(t, stream.Preempt(at(3, 2)))
	if report := await(t, stream, lastReportOn(3)); report.Hashes == 0 {
		t.Error("the work with the new seed was not hashed")
	}
	if first, second := <-started, <-started; first.Height != 1 || second.Height != 3 {
		t.Errorf("prepared for heights %d and %d, want 1 and 3", first.Height, second.Height)
	}
}

func TestFaultsEndTheStreamWithTheirCause(t *testing.T) {
	wrongAnswer := fakePlugin(&fakeDevice{})
	wrongAnswer.Algorithms[0].KnownAnswer.Nonce++
	for cause, plugin := range map[string]sdk.Plugin{
		"the reference fails its known answer": wrongAnswer,
		"the device fails the known answer":    fakePlugin(&fakeDevice{blind: true}),
		"fell off the bus":                     fakePlugin(&fakeDevice{search: func(sdk.Work) error { return errors.New("fell off the bus") }}),
	} {
		if _, err := open(t, plugin).Search(work(1, 0, 10, everyHash)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
