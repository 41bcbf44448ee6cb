package counterparts

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/host/internal/testbin"
)

// process is a program that runs until it is stopped or the test ends.
type process struct {
	*exec.Cmd
	stdout, stderr sourcetest.Log
}

func start(t *testing.T, env []string, program string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), program, args...)}
	p.Env = append(os.Environ(), env...)
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = p.Wait() // The end of the test has killed it.
		if t.Failed() {
			t.Logf("%s said:\n%s%s", filepath.Base(program), &p.stdout, &p.stderr)
		}
	})
	return p
}

type summary struct{ Accepted, Rejected, Stale, Invalid int }

// mineUntil runs adit on one CPU thread until the condition holds, and returns its summary.
func mineUntil(t *testing.T, what string, holds func() bool, args ...string) summary {
	t.Helper()
	home := t.TempDir()
	args = append(args, "-a", "scrypt", "--backend", "cpu", "-t", "1", "--json", "--plugin-dir", filepath.Dir(testbin.Plugin(t, "scrypt")))
	adit := start(t, []string{"XDG_CACHE_HOME=" + home, "XDG_CONFIG_HOME=" + home}, testbin.Adit(t), args...)
	sourcetest.Eventually(t, what, holds)
	if err := adit.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := adit.Wait(); err != nil {
		t.Fatal(err)
	}
	var shares summary
	if err := json.Unmarshal([]byte(adit.stdout.String()), &shares); err != nil {
		t.Fatal(err)
	}
	if shares.Rejected > 0 || shares.Invalid > 0 {
		t.Errorf("adit counts %+v", shares)
	}
	return shares
}
