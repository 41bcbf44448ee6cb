//go:build linux

package e2e

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"charm.land/cvt"
	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/host/internal/testbin"
)

// terminal is a shell command in an emulated terminal.
type terminal struct {
	*process
	keys, tty *os.File
	screen    *cvt.SafeEmulator
	modes     unix.Termios
}

// startInTerminal runs a script in which $0 is adit. The log gets all that is written.
func (m *machine) startInTerminal(script string) *terminal {
	t := &terminal{process: &process{machine: m, exited: make(chan struct{})}, screen: cvt.NewSafeEmulator(120, 40)}
	var err error
	t.keys, t.tty, err = pty.Open()
	m.must(err)
	m.must(pty.Setsize(t.keys, &pty.Winsize{Cols: 120, Rows: 40}))
	t.modes = t.currentModes()
	go func() { _, _ = io.Copy(io.MultiWriter(t.screen, &t.log), t.keys) }()
	go func() { _, _ = io.Copy(t.keys, t.screen) }()

	t.cmd = exec.Command("sh", "-c", script, testbin.Adit(m))
	m.env = append(m.env, "TERM=xterm-256color")
	t.cmd.Env, t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr = m.env, t.tty, t.tty, t.tty
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	m.Cleanup(func() {
		t.tty.Close()
		t.keys.Close()
	})
	t.launch()
	return t
}

func (t *terminal) currentModes() unix.Termios {
	modes, err := unix.IoctlGetTermios(int(t.tty.Fd()), unix.TCGETS)
	t.must(err)
	return *modes
}

// hangUp closes the terminal. That takes effect only once the read of it under way has returned.
func (t *terminal) hangUp() {
	t.keys.Close()
	_, _ = t.tty.WriteString(" ")
}

func (t *terminal) see(pattern string) {
	t.Helper()
	wanted := regexp.MustCompile(pattern)
	sourcetest.Eventually(t, pattern+" on the screen", func() bool { return wanted.MatchString(ansi.Strip(t.screen.Render())) })
}

func (t *terminal) wantRestored() {
	t.Helper()
	sourcetest.Eventually(t, "the normal screen and the cursor", func() bool { return !t.screen.IsAltScreen() && !t.screen.CursorHidden() })
	if modes := t.currentModes(); modes != t.modes {
		t.Errorf("the terminal's modes were %+v, and are %+v", t.modes, modes)
	}
}

const mockDemo = `"$0" demo -a mock -d 0 --difficulty 0.0002`

func TestLiveViewRestoresTheTerminal(t *testing.T) {
	press := func(keys string) func(*terminal) { return func(t *terminal) { _, _ = t.keys.WriteString(keys) } }
	send := func(signal os.Signal) func(*terminal) { return func(t *terminal) { t.signal(signal) } }
	for name, c := range map[string]struct {
		end    func(*terminal)
		status int
		last   string
	}{
		"q":       {press("q"), 0, "total +in"},
		"Ctrl-C":  {press("\x03"), 0, "total +in"},
		"SIGTERM": {send(syscall.SIGTERM), 0, "total +in"},
		"SIGQUIT": {send(syscall.SIGQUIT), 2, "SIGQUIT: quit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			demo := newMachine(t, "mock").startInTerminal("exec " + mockDemo + " --time-limit 0")
			demo.see(`(?s)RATE.*cuda 0 +card fe:01.*earns nothing`)
			if !demo.screen.IsAltScreen() || demo.currentModes() == demo.modes {
				t.Error("the view has changed nothing that needs restoring")
			}
			c.end(demo)
			demo.wait(c.status)
			demo.wantRestored()
			demo.await(c.last)
		})
	}
}

func TestLiveViewShowsMiningAndThenAFailure(t *testing.T) {
	m := newMachine(t, "mock")
	pool, url := m.startPool("-a mock --difficulty 0.00002")
	miner := m.startInTerminal(`exec "$0" -a mock -d 1 -u rig -r 0 --no-color -o ` + url)
	miner.see(`(?s)cuda 1 +card fe:02 +mock +mining +[1-9][\d.]+ .?H/s +[1-9]\d*/0/\d+/0.*rig +active.*share accepted`)
	if colour := regexp.MustCompile(`\x1b\[(\d+;)*3[1-6][;m]`).FindString(miner.log.String()); colour != "" {
		t.Errorf("--no-color wrote %q", colour)
	}
	pool.signal(os.Interrupt)
	miner.wait(1)
	miner.wantRestored()
	miner.see("no pool is left to try")
}

func TestLiveBench(t *testing.T) {
	bench := newMachine(t, "mock").startInTerminal(`exec "$0" bench -a mock -d 0 --time-limit 600`)
	bench.see(`mock +cuda 0 +card fe:01 .*H/s .*% +measuring *\n *mock +opencl 0 .*waiting`)
	_, _ = bench.keys.WriteString("q")
	bench.wait(0)
	bench.wantRestored()
	bench.see("stopped before the end")
}

func TestLogLinesInATerminal(t *testing.T) {
	const brief = mockDemo + " --time-limit 0.1"
	for _, script := range []string{brief + " --plain", brief + " | cat", "TERM=dumb " + brief, "set -m; " + brief + " & wait $!"} {
		demo := newMachine(t, "mock").startInTerminal(script)
		demo.wait(0)
		demo.see(`(?s)device ready.*total +in`)
		if strings.Contains(demo.log.String(), ansi.SetModeAltScreenSaveCursor) {
			t.Errorf("%s drew the live view", script)
		}
	}
}

func TestClosingTheTerminal(t *testing.T) {
	// Under nohup, adit would inherit that SIGHUP is ignored. A handler is not inherited.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	for _, prefix := range []string{"", "trap '' HUP; "} {
		m := newMachine(t, "mock")
		_, url := m.startPool("-a mock --difficulty 0.0002")
		config := m.write("config.json", `{"algo": "mock", "devices": "0", "user": "rig", "url": "`+url+`"}`)
		log := filepath.Join(m.home, "log")
		reloads := func(count int) {
			sourcetest.Eventually(t, "a reload", func() bool {
				text, _ := os.ReadFile(log)
				return strings.Count(string(text), "reloaded the config file") >= count
			})
		}
		miner := m.startInTerminal(prefix + `exec "$0" --config ` + config + " --log-file " + log)
		miner.see("cuda 0")
		miner.signal(syscall.SIGHUP)
		reloads(1)

		miner.hangUp()
		if prefix != "" {
			reloads(2)
			miner.signal(syscall.SIGTERM)
		}
		miner.wait(0)
	}
}
