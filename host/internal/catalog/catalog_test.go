//go:build unix

package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

// TestMain lets the test binary stand in for a plugin: "serve NAME VERSION ALGORITHM...".
func TestMain(m *testing.M) {
	if len(os.Args) < 4 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	plugin := sdk.Plugin{Name: os.Args[2], Version: os.Args[3]}
	// Versions of one length have the same hash.
	hash := func([]byte) [32]byte { return [32]byte{byte(len(plugin.Version))} }
	for _, name := range os.Args[4:] {
		info := sdk.Info{Names: []string{name, name + "-alias"}, Family: sdk.Header, KnownAnswer: sdk.KnownAnswer{Data: make([]byte, sdk.HeaderSize), Digest: hash(nil)}}
		if name == "sized" {
			info.Parameters = []sdk.Parameter{{Name: "size", Default: "1", Suffix: true, Parse: sdk.IntegerIn(1, 9)}}
		}
		plugin.Algorithms = append(plugin.Algorithms, sdk.Algorithm{Info: info, Reference: sdk.Plain(hash), Backends: []sdk.Backend{cpu.Reference()}})
	}
	sdk.Serve(plugin)
}

func write(t *testing.T, dir, file, text string) string {
	t.Helper()
	path := filepath.Join(dir, file)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// install writes a plugin that adds a byte to the file dir/runs each time that it is started.
func install(t *testing.T, dir, name, version, algorithms string) string {
	t.Helper()
	self, _ := os.Executable()
	return write(t, dir, FilePrefix+name, fmt.Sprintf("#!/bin/sh\necho >>'%s/runs'\nexec '%s' serve %s %s %s\n", dir, self, name, version, algorithms))
}

func discover(t *testing.T, cache string, dirs ...string) *Catalog {
	return Discover(t.Context(), Options{Dirs: dirs, CacheDir: cache, ProbeTimeout: time.Minute, Log: hclog.NewNullLogger()})
}

func TestBrokenFilesStopNoOther(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	install(t, dir, "good", "1", "plain")
	write(t, dir, FilePrefix+"chatty", "#!/bin/sh\necho hello\n")
	write(t, dir, FilePrefix+"crashing", "#!/bin/sh\necho no libfoo >&2\nexit 3\n")
	write(t, dir, FilePrefix+"junk", "\x7fELF")
	for _, other := range []string{"adit", FilePrefix + "good.bak", FilePrefix + "good~"} {
		write(t, dir, other, "#!/bin/sh\n")
	}
	plugins := discover(t, cache, dir).Plugins
	if !slices.EqualFunc(plugins, []string{`printed "hello"`, "no libfoo", "<nil>", "exec format"},
		func(p *Plugin, want string) bool { return strings.Contains(fmt.Sprint(p.Err), want) }) {
		for _, p := range plugins {
			t.Errorf("%s: %v", p.Path, p.Err)
		}
	}

	// The good one is cached by now, so a short limit cannot fail it on a busy machine.
	write(t, dir, FilePrefix+"asleep", "#!/bin/sh\nsleep 600\n")
	c := Discover(t.Context(), Options{Dirs: []string{dir}, CacheDir: cache, ProbeTimeout: 100 * time.Millisecond, Log: hclog.NewNullLogger()})
	if !strings.Contains(fmt.Sprint(c.Plugins[0].Err), "did not answer in time") || !slices.Equal(c.Names(), []string{"plain"}) {
		t.Errorf("beside a hanging file: %v, and algorithms %q", c.Plugins[0].Err, c.Names())
	}
}

func TestHangingFileIsAwaitedOnlyIfItMayMatter(t *testing.T) {
	early, late, cache := t.TempDir(), t.TempDir(), t.TempDir()
	install(t, late, "good", "1", "plain")
	discover(t, cache, late) // Being cached, it needs no time.
	write(t, early, FilePrefix+"asleep", "#!/bin/sh\nsleep 600\n")
	for _, step := range []struct {
		what    string
		dirs    []string
		wanted  string
		timeout time.Duration
		cause   error
	}{
		{"later in the order", []string{late, early}, "Plain:1", time.Minute, errUnwanted},
		{"earlier, and new", []string{early, late}, "plain", 2 * unwantedProbeTime, errStopped},
		{"earlier, and known to hang", []string{early, late}, "plain", time.Minute, errUnwanted},
		{"the only hope", []string{early, late}, "other", 2 * unwantedProbeTime, errStopped},
	} {
		c := Discover(t.Context(), Options{Dirs: step.dirs, CacheDir: cache, ProbeTimeout: step.timeout, Log: hclog.NewNullLogger()}, step.wanted)
		if err := c.Plugins[slices.Index(step.dirs, early)].Err; !errors.Is(err, step.cause) || len(c.Algorithms()) != 1 {
			t.Errorf("%s: %v, and algorithms %q", step.what, err, c.Names())
		}
	}
}

func TestManyProbesAreAwaitedWhileTheyKeepEnding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const healthy, step = 100, unwantedProbeTime / 10
		ended, began := make(chan struct{}, healthy+1), time.Now()
		for i := range healthy {
			time.AfterFunc(time.Duration(i+1)*step, func() { ended <- struct{}{} })
		}
		awaitProbes(healthy+1, ended, func() { ended <- struct{}{} })
		if got, want := time.Since(began), healthy*step+unwantedProbeTime; got != want {
			t.Errorf("the hanging file was given up after %v, want %v", got, want)
		}
	})
}

func TestRunningCopyTakesNoMemory(t *testing.T) {
	const size = 16 << 20
	dir := t.TempDir()
	original := install(t, dir, "large", "1", "plain")
	if err := os.Truncate(original, size); err != nil {
		t.Fatal(err)
	}
	found := discover(t, t.TempDir(), dir)
	var roster Roster
	defer roster.Close()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	choices, err := roster.Choose(t.Context(), found, Request{Name: "plain"})
	runtime.ReadMemStats(&after)
	if err != nil || choices[0].Plugin.Command.Path == original {
		t.Fatalf("no copy was made (%v)", err)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > size/2 {
		t.Errorf("copying %d bytes allocated %d", size, used)
	}
}

func TestProbesRunAtOnce(t *testing.T) {
	dir := t.TempDir()
	self, _ := os.Executable()
	for name, other := range map[string]string{"one": "two", "two": "one"} {
		write(t, dir, FilePrefix+name, fmt.Sprintf("#!/bin/sh\ncd '%s'\ntouch %s\nuntil [ -e %s ]; do sleep 0.05; done\nexec '%s' serve %[2]s 1 %[2]s\n", dir, name, other, self))
	}
	if names := discover(t, "", dir).Names(); len(names) != 2 {
		t.Errorf("of two plugins that wait for each other, found %q", names)
	}
}

func TestProbesAreCachedUntilTheFileChanges(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	path := install(t, dir, "p", "1", "sized")
	probed, cached := discover(t, cache, dir).Plugins[0], discover(t, cache, dir).Plugins[0]
	if runs, _ := os.ReadFile(filepath.Join(dir, "runs")); len(runs) != 1 || fmt.Sprint(probed.Description) != fmt.Sprint(cached.Description) {
		t.Errorf("%d runs gave %v, then %v", len(runs), probed.Description, cached.Description)
	}

	old, _ := os.Stat(path)
	install(t, dir, "p", "2", "sized")
	if err := os.Chtimes(path, old.ModTime(), old.ModTime()); err != nil {
		t.Fatal(err)
	}
	if version := discover(t, cache, dir).Plugins[0].Version; version != "2" {
		t.Errorf("a new file of the same size and time has version %q", version)
	}
}

func TestSearchOrderDecides(t *testing.T) {
	early, late := t.TempDir(), t.TempDir()
	install(t, early, "z", "1", "both")
	install(t, late, "a", "1", "both other")
	var got []string
	for _, algorithm := range discover(t, "", early, late).Algorithms() {
		got = append(got, algorithm.Name()+" from "+algorithm.Plugin.Name)
	}
	if !slices.Equal(got, []string{"both from z", "other from a"}) {
		t.Errorf("got %q", got)
	}
}

func TestSearchPath(t *testing.T) {
	given := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	user, _ := UserDir()
	self, _ := os.Executable()
	dirs, err := SearchPath([]string{given, given + "/."})
	if want := []string{given, user, SystemDir(), filepath.Dir(realPath(self))}; err != nil || !slices.Equal(dirs, want) {
		t.Errorf("got %q, %v; want %q", dirs, err, want)
	}
	t.Setenv("HOME", ".")
	if dirs, _ := SearchPath(nil); len(dirs) != 2 {
		t.Errorf("with a relative home: %q", dirs)
	}
	for _, bad := range []string{"", filepath.Join(given, "absent")} {
		if _, err := SearchPath([]string{bad}); !errors.Is(err, sdk.ErrInvalid) {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func TestChoose(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	install(t, dir, "p", "1", "sized plain")
	c := discover(t, cache, dir)
	size := sdk.Params{"size": "3"}
	for want, requests := range map[string][]Request{
		"sized":                           {{Name: "SIZED-Alias"}},
		"sized:7":                         {{Name: "sized:007"}},
		"sized:3 plain":                   {{Name: "sized", Params: size}, {Name: "plain", Params: size}},
		"(installed: plain, sized)":       {{Name: "sha256"}},
		"from 1 to 9":                     {{Name: "sized:10"}},
		"takes nothing after a colon":     {{Name: "plain:2"}},
		"give one of them":                {{Name: "sized:2", Params: size}},
		`plain: unknown parameter "size"`: {{Name: "plain", Params: size}},
	} {
		choices, err := c.Choose(t.Context(), requests...)
		var labels []string
		for _, choice := range choices {
			labels = append(labels, choice.Label())
			if choice.Selection.CacheDir != filepath.Join(cache, "plugins", "p") {
				t.Errorf("cache folder %q", choice.Selection.CacheDir)
			}
		}
		if strings.Join(labels, " ") != want && (!errors.Is(err, sdk.ErrInvalid) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%v: got %q, %v; want %s", requests, labels, err, want)
		}
	}
	if _, err := c.Devices(t.Context(), sdk.CUDA); err == nil {
		t.Error("a back end that no plugin has was listed")
	}
}
