//go:build unix

package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestOnlyCopiesInUseAreKept(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	install(t, dir, "x", "1", "plain")
	var roster Roster
	defer roster.Close()
	_, err := roster.Choose(t.Context(), discover(t, cache, dir), Request{Name: "plain"})
	must(t, err)
	for _, step := range []struct {
		version string
		moved   bool
		err     error
		// The first copy is always among them.
		serving string
		copies  int
	}{
		{"2", true, nil, "2", 2},
		{"3", false, errors.New("it crashed"), "2", 2},
		{"4", true, errors.New("one device stayed"), "4", 3},
		{"5", true, nil, "5", 2},
		{"of-another-hash", true, nil, "5", 2},
	} {
		install(t, dir, "x", step.version, "plain")
		roster.review(t.Context(), func(context.Context, Algorithm, string) (bool, error) { return step.moved, step.err })
		copies, _ := filepath.Glob(filepath.Join(cache, "running", "*", "*", FilePrefix+"x"))
		if serving := roster.posts[0].Plugin.Version; serving != step.serving || len(copies) != step.copies {
			t.Errorf("after version %s, version %s serves, and the copies are %q", step.version, serving, copies)
		}
	}
}

func TestEndlessReplacementGivesWay(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	install(t, dir, "x", "1", "plain")
	var roster Roster
	defer roster.Close()
	reload := func() {
		if _, err := roster.Choose(t.Context(), discover(t, cache, dir), Request{Name: "plain"}); err != nil {
			t.Error(err)
		}
	}
	reload()

	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	var tried []string
	install(t, dir, "x", "2", "plain")
	roster.Watch(ctx, func(ctx context.Context, algorithm Algorithm, _ string) (bool, error) {
		switch tried = append(tried, algorithm.Plugin.Version); len(tried) {
		case 1:
			background.Go(reload)
		case 2:
			install(t, dir, "x", "3", "plain")
		default:
			stop()
		}
		<-ctx.Done()
		return false, context.Cause(ctx)
	})
	if got := strings.Join(tried, " "); got != "2 2 3" {
		t.Errorf("the versions tried are %q, want 2 again after the reload, and then 3", got)
	}
}

func TestAFileThatChangesAfterItsProbeIsNotRun(t *testing.T) {
	dir := t.TempDir()
	path := install(t, dir, "x", "1", "plain")
	roster := Roster{seen: discover(t, t.TempDir(), dir)}
	defer roster.Close()
	must(t, os.Chmod(path, 0o777))
	err := roster.appoint(t.Context(), &post{}, roster.seen.Algorithms()[0], nil)
	if runs, _ := os.ReadFile(filepath.Join(dir, "runs")); !strings.Contains(fmt.Sprint(err), "changed") || len(runs) != 1 {
		t.Errorf("got %v after %d runs", err, len(runs))
	}
}

func TestCopiesOfKilledHostsAreCleared(t *testing.T) {
	parent := t.TempDir()
	var alive, killed, next copies
	for _, c := range []*copies{&alive, &killed} {
		must(t, c.claim(parent))
	}
	defer alive.remove()
	must(t, killed.lock.Close())
	must(t, next.claim(parent))
	next.remove()
	if left, _ := filepath.Glob(filepath.Join(parent, "[0-9]*")); len(left) != 1 || left[0] != alive.dir {
		t.Errorf("left %q, want only %s", left, alive.dir)
	}
}
