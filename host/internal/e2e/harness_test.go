//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/host/internal/testbin"
)

// machine is a home folder with some plugins installed in it.
type machine struct {
	*testing.T
	home, plugins string
	env           []string
}

// newMachine installs the module's plugins of those names, or "mock".
func newMachine(t *testing.T, plugins ...string) *machine {
	m := &machine{T: t, home: t.TempDir()}
	m.plugins = filepath.Join(m.home, ".config", "adit", "plugins")
	m.env = []string{"HOME=" + m.home, "PATH=" + os.Getenv("PATH")}
	m.must(os.MkdirAll(m.plugins, 0o700))
	for _, name := range plugins {
		program, _ := os.Executable()
		if name != "mock" {
			program = testbin.Plugin(t, name)
		}
		m.must(os.Symlink(program, filepath.Join(m.plugins, "adit-plugin-"+name)))
	}
	return m
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

// write replaces a file under the home folder in one step, as an editor does.
func (m *machine) write(name, text string) string {
	path := filepath.Join(m.home, name)
	m.must(os.WriteFile(path+"~", []byte(text), 0o700))
	m.must(os.Rename(path+"~", path))
	return path
}

// process is a running adit.
type process struct {
	*machine
	cmd         *exec.Cmd
	stdout, log sourcetest.Log
	exited      chan struct{}
}

// start runs adit in the home folder, with the words of a line as its arguments.
func (m *machine) start(format string, args ...any) *process {
	m.Helper()
	p := &process{machine: m, exited: make(chan struct{})}
	p.cmd = exec.Command(testbin.Adit(m), strings.Fields(fmt.Sprintf(format, args...))...)
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = m.home, m.env, &p.stdout, &p.log
	p.launch()
	return p
}

// launch starts the command, which lasts no longer than the test.
func (p *process) launch() {
	p.Helper()
	p.must(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	p.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		<-p.exited
		if p.Failed() {
			p.Logf("%s\n%s%s", p.cmd.Args[1:], &p.log, &p.stdout)
		}
	})
}

// wait fails the test unless adit exits with that status, and returns what it printed.
func (p *process) wait(status int) string {
	p.Helper()
	select {
	case <-p.exited:
	case <-time.After(sourcetest.Patience):
		p.Fatal("adit did not exit")
	}
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		p.Fatalf("%s: exit status %d, want %d", p.cmd.Args[1:], got, status)
	}
	return p.stdout.String()
}

func (p *process) decode(into any) {
	p.Helper()
	p.must(json.Unmarshal([]byte(p.wait(0)), into))
}

func (p *process) signal(signal os.Signal) *process {
	p.must(p.cmd.Process.Signal(signal))
	return p
}

// await waits for the log to match a pattern, and returns the last group of the match.
func (p *process) await(pattern string) string {
	p.Helper()
	var groups []string
	sourcetest.Eventually(p, pattern, func() bool {
		groups = regexp.MustCompile(pattern).FindStringSubmatch(p.log.String())
		return groups != nil
	})
	return groups[len(groups)-1]
}

func (p *process) children() []int {
	lists, _ := filepath.Glob("/proc/[0-9]*/status")
	var pids []int
	for _, list := range lists {
		if status, _ := os.ReadFile(list); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", p.cmd.Process.Pid)) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(list)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// running does not count a zombie, which a container without an init process keeps for ever.
func running(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err == nil && !strings.Contains(string(status), "\nState:\tZ")
}

// startPool runs the built-in pool, and returns its URL.
func (m *machine) startPool(flags string) (*process, string) {
	m.Helper()
	pool := m.start("pool --listen 0 --json %s", flags)
	return pool, pool.await(`listening: url="?(stratum\+tcp://127\.0\.0\.1:\d+)`)
}

// totals is the contract of mining with --json. A missing member stays nil.
type totals struct {
	Accepted, Rejected, Stale, Invalid, Hashes *uint64
}

// stop ends the mining, which must have had shares accepted and none wrong.
func (p *process) stop() totals {
	p.Helper()
	var t totals
	p.signal(os.Interrupt).decode(&t)
	if t.Stale == nil || *t.Accepted == 0 || *t.Rejected != 0 || *t.Invalid != 0 || *t.Hashes == 0 {
		p.Fatalf("bad totals: %s", &p.stdout)
	}
	return t
}
