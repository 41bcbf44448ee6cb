package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"time"

	"github.com/hashicorp/go-hclog"
)

const (
	// watchInterval is how often the folders are looked at. Looking, unlike asking to be notified,
	// also sees a folder that is made later, a swapped link and a network file system.
	watchInterval = time.Second
	// settleTime is how long changed files must stay the same before they are probed.
	settleTime = 200 * time.Millisecond
)

var errOvertaken = errors.New("a plugin file or the configuration has changed again")

// ReplaceFunc moves a rig to an algorithm's new plugin, which is to keep its files in cacheDir.
// It has moved, even with an error, if any device has.
type ReplaceFunc func(ctx context.Context, algorithm Algorithm, cacheDir string) (moved bool, err error)

// Watch follows the plugin folders until ctx ends. When another file comes first for an algorithm
// in service, or its own file changes, that is checked and passed to replace.
func (r *Roster) Watch(ctx context.Context, replace ReplaceFunc) {
	var previous map[string]string
	var unfinished bool
	for pause := watchInterval; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		r.mu.Lock()
		seen, lost := r.seen, r.forgetLostCopies()
		r.mu.Unlock()
		current := seen.look()
		pause = watchInterval
		switch {
		case lost:
			unfinished = r.review(ctx, replace)
		case maps.Equal(current, seen.stamps()) && !unfinished:
		case maps.Equal(current, previous):
			unfinished = r.review(ctx, replace)
		default:
			pause = settleTime
		}
		previous = current
	}
}

// forgetLostCopies makes every algorithm due for a replacement if the cache has been emptied,
// since no device could restart from its copy. It needs r.mu.
func (r *Roster) forgetLostCopies() bool {
	if !r.copies.lost() {
		return false
	}
	r.seen.options.Log.Info("the running plugins' copies were deleted from the cache; making new ones")
	r.copies.remove()
	for _, post := range r.posts {
		post.tried = ""
	}
	return true
}

// stamp changes whenever a file does, or the trust in it.
func stamp(path string) string {
	id, _ := identity(path)
	return fmt.Sprint(path, id, checkTrust(path))
}

// look returns the stamps of the files that the folders hold now.
func (c *Catalog) look() map[string]string {
	quiet := &Catalog{options: Options{Dirs: c.options.Dirs, Log: hclog.NewNullLogger()}}
	stamps := map[string]string{}
	for _, path := range quiet.pluginFiles() {
		stamps[path] = stamp(path)
	}
	return stamps
}

// stamps returns those of the files as they were probed.
func (c *Catalog) stamps() map[string]string {
	stamps := map[string]string{}
	for _, plugin := range c.Plugins {
		if plugin.Command.Attach == "" {
			stamps[plugin.Path] = plugin.stamp
		}
	}
	return stamps
}

// review probes the folders again, and replaces what is due. It is unfinished if a replacement
// had to give way.
func (r *Roster) review(ctx context.Context, replace ReplaceFunc) (unfinished bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	log, before := r.seen.options.Log, r.seen.stamps()
	if r.seen = Discover(ctx, r.seen.options); ctx.Err() != nil {
		return false
	}
	r.latest.Store(r.seen)
	for _, plugin := range r.seen.Plugins {
		switch {
		case plugin.stamp == before[plugin.Path]:
		case plugin.Err != nil:
			log.Warn("a changed plugin file is not used, and mining goes on as it was", "file", plugin.Path, "error", plugin.Err)
		default:
			log.Info("found a plugin", "plugin", plugin.Name, "version", plugin.Version, "file", plugin.Path)
		}
	}
	for _, post := range r.posts {
		successor, found := r.seen.successor(post.Algorithm)
		if !found || successor.Plugin.stamp == post.tried {
			continue
		}
		post.tried = successor.Plugin.stamp
		switch err := r.appoint(ctx, post, successor, replace); {
		case err == nil:
			log.Info("replaced the plugin", "algorithm", post.Name(), "version", post.Plugin.Version, "file", post.Plugin.Path)
		case errors.Is(err, errOvertaken):
			log.Info("the replacement starts over", "reason", errOvertaken)
			post.tried = ""
			return true
		case ctx.Err() == nil:
			log.Warn("the replacement failed, and the old plugin goes on mining", "file", successor.Plugin.Path, "error", err)
		}
	}
	return false
}

// successor returns the first offer of an algorithm in search order. The search ends at the
// incumbent's own file if that is broken, since an older plugin further on is not what was meant.
func (c *Catalog) successor(incumbent Algorithm) (Algorithm, bool) {
	for _, plugin := range c.Plugins {
		algorithm, offered := plugin.offer(incumbent.Name())
		if offered || plugin.Err != nil && plugin.Path == incumbent.Plugin.Path {
			return algorithm, offered
		}
	}
	return Algorithm{}, false
}

func (r *Roster) appoint(ctx context.Context, post *post, successor Algorithm, replace ReplaceFunc) error {
	successor, folder, err := r.copy(ctx, successor)
	if err == nil {
		err = r.seen.checkSuccessor(ctx, post.Algorithm, successor)
	}
	var moved bool
	if err == nil {
		ctx, end := r.untilOvertaken(ctx)
		moved, err = replace(ctx, successor, r.seen.selection(successor, nil).CacheDir)
		end(nil)
	}
	if !moved {
		_ = os.RemoveAll(folder)
		return err
	}
	// After an error, some devices still run an earlier copy.
	if err == nil {
		for _, old := range post.folders {
			_ = os.RemoveAll(old)
		}
		post.folders = nil
	}
	post.Algorithm, post.folders = successor, append(post.folders, folder)
	return err
}

// untilOvertaken returns the context of a replacement, which may take minutes or never end. It ends
// once a plugin file changes or a reload waits. It needs r.mu.
func (r *Roster) untilOvertaken(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, end := context.WithCancelCause(ctx)
	seen := r.seen
	go func() {
		for r.choosers.Load() == 0 && maps.Equal(seen.look(), seen.stamps()) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(watchInterval):
			}
		}
		end(errOvertaken)
	}()
	return ctx, end
}

// checkSuccessor holds a replacement to the incumbent's known answer as well as its own, since the
// pool would reject every share of another hash by the same name.
func (c *Catalog) checkSuccessor(ctx context.Context, incumbent, successor Algorithm) error {
	err := c.checkKnownAnswers(ctx, successor.Plugin, successor.Info)
	if err != nil || successor.KnownAnswer.Digest == incumbent.KnownAnswer.Digest {
		return err
	}
	if c.checkKnownAnswers(ctx, successor.Plugin, incumbent.Info) != nil {
		return fmt.Errorf("its %s fails the running plugin's known answer, and a change of hash needs a restart", successor.Name())
	}
	return nil
}
