package ethash

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/sync/errgroup"

	"github.com/adit-miner/adit/sdk"
)

const (
	// A dataset is built in slices. They grow from firstSlice items until one takes sliceTime,
	// which keeps progress and cancelling prompt.
	firstSlice = 1 << 12
	sliceTime  = 20 * time.Millisecond

	// The next epoch's slices take a hundredth of the device's time, and hold up a new block by
	// no more than one of them.
	aheadSliceTime = 2 * time.Millisecond
	aheadPause     = 100 * aheadSliceTime

	nextIsReady = "the next dataset is ready"
)

// site is a device's memory, as a place for datasets.
type site[S storage] interface {
	freeBytes() (uint64, error)
	allocate(e epoch) (S, error)
}

// storage is the memory of one dataset and its cache.
type storage interface {
	loadCache(c cache) error
	// build computes some items and waits for them. Unless urgent, it runs beside searches.
	build(first, count uint32, urgent bool) error
	free() error
}

// dataset is an epoch's storage, however far it is filled.
type dataset[S storage] struct {
	epoch    epoch
	storage  S
	hasCache bool
	// The first items are built.
	built, items uint32
}

// datasets keeps a device's current dataset and, in good time, the next. Its methods are called
// while no search runs.
type datasets[S storage] struct {
	env     sdk.Env
	network network
	site    site[S]

	current *dataset[S]
	// aheadSlice is the most items that the device has been seen to build in aheadSliceTime.
	aheadSlice uint32

	// stopAhead is nil until the next epoch is near. It returns as much of that one as there is.
	stopAhead func() *dataset[S]
	// retiring frees old datasets, which can take longer than an epoch change may.
	retiring errgroup.Group
}

// Prepare is as in [sdk.Searcher]. A build that it gives up is resumed if the epoch is wanted again.
func (d *datasets[S]) Prepare(ctx context.Context, setup sdk.Setup) error {
	e, err := d.network.epochOf(setup)
	if err != nil {
		return err
	}
	if d.current == nil || d.current.epoch != e {
		if d.current = d.retireAllBut(e); d.current == nil {
			if d.current, err = d.allocate(e, 0); err != nil {
				return err
			}
		}
	}
	if err := d.complete(ctx, d.current); err != nil {
		return err
	}
	if next, near := d.network.upcoming(e, setup); near && d.stopAhead == nil {
		d.startAhead(context.WithoutCancel(ctx), next)
	}
	return nil
}

// Close frees every dataset.
func (d *datasets[S]) Close() error {
	d.retire(d.takeAhead())
	d.retire(d.current)
	d.current = nil
	return d.retiring.Wait()
}

// retireAllBut gives up the current dataset, and the next unless that is e's.
func (d *datasets[S]) retireAllBut(e epoch) *dataset[S] {
	next := d.takeAhead()
	d.retire(d.current)
	if next != nil && next.epoch == e {
		return next
	}
	d.retire(next)
	return nil
}

func (d *datasets[S]) retire(old *dataset[S]) {
	if old != nil {
		d.retiring.Go(old.storage.free)
	}
}

// allocate makes room for an epoch, provided that the spare bytes stay free.
func (d *datasets[S]) allocate(e epoch, spare uint64) (*dataset[S], error) {
	if err := d.retiring.Wait(); err != nil {
		return nil, err
	}
	free, err := d.site.freeBytes()
	if err != nil {
		return nil, err
	}
	if needed := e.datasetBytes() + e.cacheBytes() + spare; needed > free {
		return nil, fmt.Errorf("out of memory for %s: %d bytes are needed and %d are free", e, needed, free)
	}
	storage, err := d.site.allocate(e)
	if err != nil {
		return nil, fmt.Errorf("the dataset of %s: %w", e, err)
	}
	return &dataset[S]{epoch: e, storage: storage, items: 2 * e.datasetRows()}, nil
}

// complete builds what a dataset lacks, at full speed.
func (d *datasets[S]) complete(ctx context.Context, set *dataset[S]) error {
	if set.built == set.items {
		return nil
	}
	if err := set.loadCache(ctx, d.env); err != nil {
		return err
	}
	step, total := set.epoch.String()+" dataset", uint64(set.items)
	defer d.env.Progress(step, total, total)
	began := time.Now()
	for size := uint32(firstSlice); set.built < set.items; {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		d.env.Progress(step, uint64(set.built), total)
		sliceBegan, before := time.Now(), set.built
		if err := set.extend(size, true); err != nil {
			return err
		}
		took := max(time.Since(sliceBegan), aheadSliceTime)
		d.aheadSlice = max(d.aheadSlice, uint32(float64(set.built-before)*aheadSliceTime.Seconds()/took.Seconds()))
		if took < sliceTime && size < set.items {
			size *= 4
		}
	}
	d.log(set.epoch, "built the dataset", "took", time.Since(began).Round(time.Millisecond).String())
	return nil
}

func (d *datasets[S]) log(e epoch, message string, details ...any) {
	level := hclog.Info
	if e.tiny {
		level = hclog.Debug
	}
	d.env.Log.Log(level, message, append([]any{"epoch", e.number, "MiB", e.datasetBytes() >> 20}, details...)...)
}

func (d *datasets[S]) startAhead(ctx context.Context, e epoch) {
	ctx, cancel := context.WithCancel(ctx)
	result := make(chan *dataset[S], 1)
	d.stopAhead = func() *dataset[S] {
		cancel()
		return <-result
	}
	go func() {
		set, err := d.buildAhead(ctx, e)
		if err != nil && !errors.Is(err, context.Canceled) {
			d.log(e, "mining will pause to build the next dataset", "reason", err)
		}
		result <- set
	}()
}

func (d *datasets[S]) takeAhead() *dataset[S] {
	stop := d.stopAhead
	if d.stopAhead = nil; stop == nil {
		return nil
	}
	return stop()
}

// buildAhead returns what it has allocated even when it fails.
func (d *datasets[S]) buildAhead(ctx context.Context, e epoch) (*dataset[S], error) {
	if err := sleep(ctx, lookAheadDelay); err != nil {
		return nil, err
	}
	// Free memory is only an estimate, and nothing else should suffer for a dataset not yet needed.
	set, allocErr := d.allocate(e, e.datasetBytes()/4)
	quiet := d.env
	quiet.Progress = func(string, uint64, uint64) {}
	if allocErr != nil {
		// On disk, the cache still shortens the pause.
		_, _ = obtainCache(ctx, quiet, e)
		return nil, allocErr
	}
	err := set.loadCache(ctx, quiet)
	for err == nil && set.built < set.items {
		if err = sleep(ctx, aheadPause); err == nil {
			err = set.extend(max(d.aheadSlice, walkers), false)
		}
	}
	if err == nil {
		d.log(e, nextIsReady)
	}
	return set, err
}

func (d *dataset[S]) loadCache(ctx context.Context, env sdk.Env) error {
	if d.hasCache {
		return nil
	}
	c, err := obtainCache(ctx, env, d.epoch)
	if err == nil {
		err = d.storage.loadCache(c)
	}
	d.hasCache = err == nil
	return err
}

// extend builds up to so many more items.
func (d *dataset[S]) extend(size uint32, urgent bool) error {
	size = min(size, d.items-d.built)
	if err := d.storage.build(d.built, size, urgent); err != nil {
		return err
	}
	d.built += size
	return nil
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
