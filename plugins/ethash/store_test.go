package ethash

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"

	"github.com/adit-miner/adit/sdk/diskcache"
)

func tinyEpoch(n uint8) epoch { return must(ethereum.epochOf(TinySetup(n))) }

func tinyCache(n uint8) cache {
	return must(obtainCache(context.Background(), testEnv(), tinyEpoch(n)))
}

// countingWorker tells how often a cache was built, and can be slow about it.
type countingWorker struct {
	referenceWorker
	links atomic.Uint32
	delay time.Duration
}

func (w *countingWorker) link(out, a, b, ahead *[itemBytes]byte) {
	w.links.Add(1)
	time.Sleep(w.delay)
	w.referenceWorker.link(out, a, b, ahead)
}

func (w *countingWorker) builds() uint32 {
	return w.links.Load() / (tinyEpoch(0).cacheItems()*(1+cacheRounds) - 1)
}

func tinyStore(dir string, n uint8) store {
	s := store{env: testEnv(), epoch: tinyEpoch(n)}
	s.env.CacheDir = dir
	return s
}

func checkObtain(t *testing.T, s store, w worker) {
	t.Helper()
	if c, err := s.obtain(t.Context(), w); err != nil || !bytes.Equal(c, tinyCache(uint8(s.epoch.number))) {
		t.Errorf("the cache of %s is wrong (%v)", s.epoch, err)
	}
}

func TestRigBuildsACacheOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The build takes many times the others' patience, but never stands still.
		dir, w := filepath.Join(t.TempDir(), "new"), &countingWorker{delay: 3 * time.Millisecond}
		var processes sync.WaitGroup
		for range 4 {
			s, midway := tinyStore(dir, 0), false
			s.env.Progress = func(_ string, done, total uint64) { midway = midway || done > 0 && done < total }
			processes.Go(func() {
				if checkObtain(t, s, w); !midway {
					t.Error("a process showed no progress")
				}
			})
		}
		processes.Wait()
		if checkObtain(t, tinyStore(dir, 0), w); w.builds() != 1 {
			t.Errorf("the cache was built %d times", w.builds())
		}
	})
}

func TestFrozenBuilderBlocksNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := tinyStore(t.TempDir(), 0)
		frozen := flock.New(s.lockPath())
		if !must(frozen.TryLock()) {
			t.Fatal("the lock is taken")
		}
		defer frozen.Close()

		ctx, cancel := context.WithTimeout(t.Context(), builderPatience/2)
		defer cancel()
		if _, err := s.obtain(ctx, referenceWorker{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a cancelled wait gave %v", err)
		}
		began := time.Now()
		if checkObtain(t, s, referenceWorker{}); time.Since(began) > 2*builderPatience {
			t.Errorf("waited %v", time.Since(began))
		}
		if _, saved := s.load(); !saved {
			t.Error("the cache was not saved")
		}
	})
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	for name, damage := range map[string]func(s store, content []byte) error{
		"flipped bit": func(s store, content []byte) error {
			content[len(content)/2] ^= 1
			return os.WriteFile(s.path(), content, 0o600)
		},
		"cut short": func(s store, content []byte) error { return os.Truncate(s.path(), int64(len(content)/2)) },
		"empty":     func(s store, _ []byte) error { return os.Truncate(s.path(), 0) },
		"too long":  func(s store, content []byte) error { return os.Truncate(s.path(), int64(3*len(content))) },
		"another epoch's": func(s store, _ []byte) error {
			return diskcache.Dir(s.env.CacheDir).Store(s.name(), tinyCache(1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, w := tinyStore(t.TempDir(), 0), &countingWorker{}
			checkObtain(t, s, w)
			if err := damage(s, must(os.ReadFile(s.path()))); err != nil {
				t.Fatal(err)
			}
			checkObtain(t, s, w)
			if checkObtain(t, s, w); w.builds() != 2 {
				t.Errorf("the cache was built %d times, want 2", w.builds())
			}
		})
	}
}

func TestUnwritableFolderStillGivesACache(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	checkObtain(t, tinyStore(filepath.Join(file, "cache"), 0), referenceWorker{})
}

func TestOldCachesArePruned(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"tuning-1234", tinyStore(dir, 9).name() + ".567.tmp"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// Epoch 0 is used again, which saves it.
	for _, n := range []uint8{0, 1, 2, 3, 0, 4, 5} {
		for _, entry := range must(os.ReadDir(dir)) {
			older := must(entry.Info()).ModTime().Add(-2 * leftoverAge)
			if err := os.Chtimes(filepath.Join(dir, entry.Name()), older, older); err != nil {
				t.Fatal(err)
			}
		}
		checkObtain(t, tinyStore(dir, n), referenceWorker{})
	}
	want := []string{
		tinyStore(dir, 0).path(), tinyStore(dir, 3).path(), tinyStore(dir, 4).path(),
		tinyStore(dir, 5).path(), tinyStore(dir, 5).lockPath(), filepath.Join(dir, "tuning-1234"),
	}
	if got := must(filepath.Glob(filepath.Join(dir, "*"))); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}
