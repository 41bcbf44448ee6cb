package ethash

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
	"github.com/adit-miner/adit/sdk/diskcache"
)

const (
	storePrefix = "ethash-epoch-"
	cacheSuffix = ".cache"
	// keptCaches is enough for the current and the next epoch of two networks.
	keptCaches = 4
	// leftoverAge is when a lock or a temporary file is surely that of no running build.
	leftoverAge = time.Hour

	// builderPatience is how long another process's build may stand still before we do our own.
	// A step takes some milliseconds.
	builderPatience = 2 * time.Second
	builderPoll     = 10 * time.Millisecond
)

// obtainCache returns an epoch's cache, from disk if it can.
func obtainCache(ctx context.Context, env sdk.Env, e epoch) (cache, error) {
	fastest := newWorker(cpu.Levels()[0])
	if e.tiny {
		return buildCache(ctx, e, fastest, func(uint64) {})
	}
	s := store{env: env, epoch: e}
	s.progress(0)
	defer s.progress(cacheSteps)
	if env.CacheDir == "" {
		return buildCache(ctx, e, fastest, s.progress)
	}
	return s.obtain(ctx, fastest)
}

// store is one epoch's place in the folder that a rig's processes share. The process that holds
// its lock file builds the cache, and keeps that file as many bytes long as it has done steps.
type store struct {
	env   sdk.Env
	epoch epoch
}

func (s store) name() string {
	return fmt.Sprintf("%s%d-seed-%d%s", storePrefix, s.epoch.number, s.epoch.seedIndex, cacheSuffix)
}

func (s store) path() string { return filepath.Join(s.env.CacheDir, s.name()) }

func (s store) lockPath() string { return s.path() + ".lock" }

func (s store) progress(steps uint64) { s.env.Progress(s.epoch.String()+" cache", steps, cacheSteps) }

func (s store) obtain(ctx context.Context, w worker) (cache, error) {
	if c, ok := s.load(); ok {
		return c, nil
	}
	// A folder that cannot be written to is reported when the cache is saved.
	_ = os.MkdirAll(s.env.CacheDir, 0o700)
	lock := flock.New(s.lockPath())
	defer lock.Close()
	s.awaitBuilder(ctx, lock)
	if c, ok := s.load(); ok {
		return c, nil
	}

	c, err := buildCache(ctx, s.epoch, w, func(steps uint64) {
		s.progress(steps)
		if lock.Locked() {
			_ = os.Truncate(s.lockPath(), int64(steps))
		}
	})
	if err != nil {
		return nil, err
	}
	if err := diskcache.Dir(s.env.CacheDir).Store(s.name(), c); err != nil {
		s.env.Log.Warn("cannot keep the ethash cache on disk; the next start will build it again", "error", err)
	}
	prune(s.env.CacheDir)
	return c, nil
}

func (s store) load() (cache, bool) {
	info, err := os.Stat(s.path())
	if err != nil {
		return nil, false
	}
	if size := s.epoch.cacheBytes(); uint64(info.Size()) < 2*size {
		if data, ok := diskcache.Dir(s.env.CacheDir).Load(s.name()); ok && uint64(len(data)) == size {
			// Pruning goes by the time of last use.
			_ = os.Chtimes(s.path(), time.Time{}, time.Now())
			return data, true
		}
	}
	s.env.Log.Warn("the ethash cache on disk is damaged and will be built again", "file", s.path())
	_ = os.Remove(s.path())
	return nil, false
}

// awaitBuilder returns once we hold the lock, or there is no point in waiting for it.
func (s store) awaitBuilder(ctx context.Context, lock *flock.Flock) {
	var steps int64
	for advanced := time.Now(); time.Since(advanced) < builderPatience && ctx.Err() == nil; time.Sleep(builderPoll) {
		if locked, err := lock.TryLock(); locked || err != nil {
			return
		}
		if info, err := os.Stat(s.lockPath()); err == nil && info.Size() != steps {
			steps, advanced = info.Size(), time.Now()
			s.progress(uint64(min(steps, cacheSteps-1)))
		}
	}
}

// prune removes all but the caches used last, and what ended builds left behind.
func prune(dir string) {
	entries, _ := os.ReadDir(dir)
	var caches, stale []fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		switch {
		case err != nil || !strings.HasPrefix(entry.Name(), storePrefix):
		case strings.HasSuffix(entry.Name(), cacheSuffix):
			caches = append(caches, info)
		case time.Since(info.ModTime()) > leftoverAge:
			stale = append(stale, info)
		}
	}
	slices.SortFunc(caches, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range append(stale, caches[min(len(caches), keptCaches):]...) {
		_ = os.Remove(filepath.Join(dir, info.Name()))
	}
}
