package cpu

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
)

var testAlgorithm = sdk.Algorithm{
	Family: sdk.Header, DigestOrder: sdk.LittleEndian,
	Reference: sdk.Plain(sha256.Sum256),
}

func testDigest(header *[sdk.HeaderSize]byte, nonce uint32) sdk.Digest {
	return sha256.Sum256(sdk.Header.Input(header[:], uint64(nonce)))
}

// plainKernel is SHA-256, some nonces at a time.
func plainKernel(width int) Kernel {
	return Kernel{Width: width, Hash: func(header *[sdk.HeaderSize]byte, first uint32, _ []byte, digests []uint32) {
		for i := range width {
			digest := testDigest(header, first+uint32(i))
			for w := range DigestWords {
				digests[w*width+i] = binary.LittleEndian.Uint32(digest[4*w:])
			}
		}
	}}
}

// sievingKernel has groups whose width does not divide 2^32.
func sievingKernel(t *testing.T) Kernel {
	const width = 12
	kernel := plainKernel(5)
	kernel.SieveWidth = width
	kernel.Sieve = func(header *[sdk.HeaderSize]byte, first uint32, groups int, top uint32) int {
		if first%width != 0 {
			t.Errorf("a group starts at %d", first)
		}
		for i := range groups * width {
			if digest := testDigest(header, first+uint32(i)); binary.LittleEndian.Uint32(digest[28:]) <= top {
				return i / width
			}
		}
		return groups
	}
	return kernel
}

func open(t *testing.T, threads int, kernels ...Kernel) (sdk.Searcher, error) {
	t.Helper()
	backend := Vector(func(sdk.Params, Level, Budget) []Kernel { return kernels })
	searcher, err := backend.Open(t.Context(), sdk.Env{Log: hclog.NewNullLogger()}, sdk.OpenRequest{Threads: threads, Algorithm: testAlgorithm})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() {
		if err := searcher.Close(); err != nil {
			t.Error(err)
		}
	})
	return searcher, searcher.Prepare(t.Context(), sdk.Setup{})
}

func mustOpen(t *testing.T, threads int, kernels ...Kernel) sdk.Searcher {
	t.Helper()
	searcher, err := open(t, threads, kernels...)
	if err != nil {
		t.Fatal(err)
	}
	return searcher
}

func TestKernelsFindWhatTheReferenceFinds(t *testing.T) {
	reference := mustOpen(t, 1)
	searchers := map[string]sdk.Searcher{"plain": mustOpen(t, 1, plainKernel(7)), "sieving": mustOpen(t, 1, sievingKernel(t))}
	for _, r := range []struct{ start, count, oneIn uint64 }{
		{0, 1, 1}, {5, 3, 1}, {5, 100, 13}, {11, 26, 1}, {1001, 999, 30}, {7, 2*sieveStride + 5, 40000},
		{1<<32 - 1, 1, 1}, {1<<32 - 29, 29, 1}, {1<<32 - 500, 500, 20},
	} {
		work := sdk.Work{Data: make([]byte, sdk.HeaderSize), Start: r.start, Count: r.count, Target: sdk.TargetOneIn(r.oneIn)}
		want, err := reference.Search(0, work)
		if err != nil || len(want) == 0 {
			t.Fatalf("%+v: the reference finds %d (%v)", r, len(want), err)
		}
		for name, searcher := range searchers {
			got, err := searcher.Search(0, work)
			if err != nil || !slices.EqualFunc(got, want, func(a, b sdk.Solution) bool { return a.Nonce == b.Nonce && a.Equal(b.Output) }) {
				t.Errorf("%s, %+v: %d solutions (%v), want the reference's %d", name, r, len(got), err, len(want))
			}
		}
	}
}

func TestEasyTargetIsNotSieved(t *testing.T) {
	kernel := sievingKernel(t)
	kernel.Sieve = func(*[sdk.HeaderSize]byte, uint32, int, uint32) int {
		t.Fatal("the sieve ran")
		return 0
	}
	work := sdk.Work{Data: make([]byte, sdk.HeaderSize), Count: 100, Target: sdk.TargetOneIn(4)}
	if found, err := mustOpen(t, 1, kernel).Search(0, work); len(found) == 0 {
		t.Errorf("nothing was found (%v)", err)
	}
}

func TestKernelsThatDoNotFitArePassedOver(t *testing.T) {
	huge := plainKernel(16)
	huge.Scratch = math.MaxInt / 4
	if got := mustOpen(t, 2, huge, plainKernel(3)).Shape().Granule; got != 3 {
		t.Errorf("the kernel of width %d was chosen", got)
	}
	_, err := open(t, 2, huge)
	if want := fmt.Sprintf("2 CPU threads need %d bytes", 2*huge.Scratch); !errors.Is(err, sdk.ErrInvalid) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestShortJobHasFewHashesInFlight(t *testing.T) {
	backend := Vector(func(_ sdk.Params, _ Level, budget Budget) []Kernel {
		return []Kernel{plainKernel(int(min(budget.Width, 32)))}
	})
	for nonces, want := range map[uint64]sdk.Shape{
		0: {Lanes: 4, Granule: 32}, 1: {Lanes: 1, Granule: 1}, 20: {Lanes: 1, Granule: 16},
		100: {Lanes: 1, Granule: 25}, 300: {Lanes: 2, Granule: 32}, 1 << 32: {Lanes: 4, Granule: 32},
	} {
		searcher, err := backend.Open(t.Context(), sdk.Env{}, sdk.OpenRequest{Threads: 4, Nonces: nonces, Algorithm: testAlgorithm})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := searcher.Shape(), searcher.Close(); got != want || err != nil {
			t.Errorf("%d nonces: the shape is %+v (%v), want %+v", nonces, got, err, want)
		}
	}
}

func TestThreadsHaveTheirOwnScratch(t *testing.T) {
	var calls []byte
	searcher := mustOpen(t, 2, Kernel{Width: 1, Scratch: 100, Hash: func(_ *[sdk.HeaderSize]byte, _ uint32, scratch []byte, _ []uint32) {
		scratch[99]++
		calls = append(calls, scratch[99])
	}})
	for _, lane := range []int{0, 0, 1, 0, 1} {
		if _, err := searcher.Search(lane, sdk.Work{Data: make([]byte, sdk.HeaderSize), Count: 1}); err != nil {
			t.Fatal(err)
		}
	}
	if want := []byte{1, 2, 1, 3, 2}; !slices.Equal(calls, want) {
		t.Errorf("the threads counted %v, want %v", calls, want)
	}
}

func TestTuneKeepsTheFastestKernel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		taking := func(width int, duration time.Duration) Kernel {
			return Kernel{Width: width, Scratch: width, Hash: func(_ *[sdk.HeaderSize]byte, _ uint32, scratch []byte, _ []uint32) {
				clear(scratch[:width])
				time.Sleep(duration)
			}}
		}
		searcher := mustOpen(t, 2, taking(4, 3*time.Millisecond), taking(8, 4*time.Millisecond), taking(16, 9*time.Millisecond))
		sample := sdk.Work{Data: make([]byte, sdk.HeaderSize), Count: 8}
		if err := searcher.(sdk.Tuner).Tune(t.Context(), sample); err != nil {
			t.Fatal(err)
		}
		if got, want := searcher.Shape(), (sdk.Shape{Lanes: 2, Granule: 8}); got != want {
			t.Errorf("the shape is %+v, want %+v", got, want)
		}
		if _, err := searcher.Search(1, sample); err != nil {
			t.Error(err)
		}

		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if err := searcher.(sdk.Tuner).Tune(cancelled, sample); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled tuning gives %v", err)
		}
	})
}
