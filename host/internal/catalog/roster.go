package catalog

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/adit-miner/adit/sdk"
)

// Roster holds the plugins that a rig mines with. Each runs from a private copy, so that its file
// can be overwritten at any time, and a restart never runs a file that has not been checked.
// The zero value is ready to use, and safe for concurrent use.
type Roster struct {
	mu sync.Mutex
	// seen is what the plugin folders held when they were last probed.
	seen   *Catalog
	posts  []*post
	copies copies
	// latest is read without mu, which a replacement holds for as long as it tunes.
	latest atomic.Pointer[Catalog]
	// choosers counts the calls of Choose that wait for mu, to which a replacement gives way.
	choosers atomic.Int32
}

// post is an algorithm in service.
type post struct {
	// Algorithm's plugin has the path of the original file, and the command of the copy.
	Algorithm
	// tried is the stamp of the last file that was given the post, or failed to take it.
	tried string
	// folders hold the copies of the replacements that the rig may be using. The first copy is not
	// among them, because a demo's pool goes on checking shares with it.
	folders []string
}

// Choose is [Catalog.Choose] for a rig. An algorithm that is in service keeps its plugin, which
// only [Roster.Watch] replaces.
func (r *Roster) Choose(ctx context.Context, found *Catalog, requests ...Request) ([]Choice, error) {
	r.choosers.Add(1)
	r.mu.Lock()
	r.choosers.Add(-1)
	defer r.mu.Unlock()
	r.latest.Store(found)
	if r.seen == nil || !slices.Equal(r.seen.options.Dirs, found.options.Dirs) || r.seen.options.CacheDir != found.options.CacheDir {
		// With no plugins on record, the next look at the folders finds them changed.
		r.seen = &Catalog{options: found.options}
		if len(r.posts) == 0 {
			r.seen = found
		}
	}
	preferring := &Catalog{options: found.options}
	for _, post := range r.posts {
		alone := *post.Plugin
		alone.Algorithms = []sdk.Info{post.Info}
		preferring.Plugins = append(preferring.Plugins, &alone)
	}
	preferring.Plugins = append(preferring.Plugins, found.Plugins...)
	choices, err := preferring.Choose(ctx, requests...)
	for i, choice := range choices {
		at := slices.IndexFunc(r.posts, func(p *post) bool { return p.Name() == choice.Name() })
		if at < 0 {
			// If the file has changed since it was probed, Watch comes back to it.
			algorithm, _, _ := r.copy(ctx, choice.Algorithm)
			at, r.posts = len(r.posts), append(r.posts, &post{Algorithm: algorithm, tried: choice.Plugin.stamp})
		}
		choices[i].Algorithm = r.posts[at].Algorithm
	}
	return choices, err
}

// Installed returns the plugin files as they were last probed. It is for use after [Roster.Choose].
func (r *Roster) Installed() []*Plugin { return r.latest.Load().Plugins }

// copy returns the algorithm as served from a private copy, and the folder of that. A plugin that
// cannot run from the cache, as on a noexec mount, stays where it is and has no folder.
func (r *Roster) copy(ctx context.Context, original Algorithm) (_ Algorithm, folder string, _ error) {
	if original.Plugin.Command.Attach != "" {
		return original, "", nil
	}
	folder, err := r.copies.newFolder(r.seen.cacheFolder("running"))
	path := filepath.Join(folder, filepath.Base(original.Plugin.Path))
	if err == nil {
		err = copyProgram(original.Plugin.Path, path)
	}
	if stamp(original.Plugin.Path) != original.Plugin.stamp {
		_ = os.RemoveAll(folder)
		return original, "", errors.New("the file changed while it was being checked")
	}
	var copied *Plugin
	if err == nil {
		copied, err = r.seen.open(ctx, path)
	}
	if err == nil {
		copied.Path = original.Plugin.Path
		if algorithm, offered := copied.offer(original.Name()); offered {
			return algorithm, folder, nil
		}
	}
	r.seen.options.Log.Info("the plugin cannot run from a copy, so do not overwrite its file while mining", "file", original.Plugin.Path, "error", err)
	_ = os.RemoveAll(folder)
	return original, "", nil
}

// offer returns the algorithm whose first name this is.
func (p *Plugin) offer(name string) (Algorithm, bool) {
	for _, info := range p.Algorithms {
		if info.Name() == name {
			return Algorithm{info, p}, true
		}
	}
	return Algorithm{}, false
}

// Close deletes the copies, once nothing runs from them.
func (r *Roster) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.copies.remove()
}
