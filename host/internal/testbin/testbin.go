// Package testbin builds the module's programs for tests that run them.
package testbin

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

const module = "github.com/adit-miner/adit/"

// built maps a package to the func() (string, error) that builds it once.
var built sync.Map

// Adit returns the path of the host program, which has no plugin beside it.
func Adit(t testing.TB) string {
	t.Helper()
	return Build(t, "host/cmd/adit")
}

// Plugin returns the path of one of the module's plugins, which is alone in its folder.
func Plugin(t testing.TB, name string) string {
	t.Helper()
	return Build(t, "plugins/"+name+"/cmd/adit-plugin-"+name)
}

// Build returns the path of a program, given its package's path within the module. The file is
// alone in its folder and shared between tests, so a test that changes it must take a copy.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	once, _ := built.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(pkg) }))
	program, err := once.(func() (string, error))()
	if err != nil {
		t.Fatalf("building %s: %v", pkg, err)
	}
	return program
}

// build keeps its output from run to run, because go build links nothing when that is up to date.
func build(pkg string) (string, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	checkout := sha256.Sum256(goMod)
	dir := filepath.Join(cache, "adit-test", fmt.Sprintf("%x", checkout[:8]), path.Base(pkg))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	// The tests of several packages run at once, each in its own process.
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	program := filepath.Join(dir, path.Base(pkg))
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, module+pkg).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, strings.TrimSpace(string(output)))
	}
	return program, nil
}
