//go:build linux

package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"aead.dev/minisign"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/host/internal/testbin"
)

func (m *machine) read(path string) []byte {
	m.Helper()
	content, err := os.ReadFile(path)
	m.must(err)
	return content
}

// wrongScrypt returns a scrypt plugin that runs, and fails its known answer.
func (m *machine) wrongScrypt() []byte {
	return bytes.Replace(m.read(testbin.Plugin(m, "scrypt")), []byte("001e67b013726fd7"), []byte("101e67b013726fd7"), 1)
}

// library builds the toy algorithm's shared object, with a fault, in a folder.
func (m *machine) library(dir, name, fault string) string {
	m.Helper()
	const cabi = "../../../sdk/cabi"
	if _, err := exec.LookPath("cc"); err != nil {
		m.Skip("install a C compiler")
	}
	path := filepath.Join(dir, "adit-plugin-"+name+".so")
	if output, err := exec.Command("cc", "-I"+cabi, "-shared", "-fPIC", "-DFAULT_"+fault, "-o", path, cabi+"/testdata/library.c").CombinedOutput(); err != nil {
		m.Fatalf("%v\n%s", err, output)
	}
	m.must(os.Chmod(path, 0o644))
	return path
}

// acceptedCounts returns the count in each status line so far.
func (p *process) acceptedCounts() []int {
	var counts []int
	for _, match := range regexp.MustCompile(`H/s .*accepted=(\d+)`).FindAllStringSubmatch(p.log.String(), -1) {
		count, _ := strconv.Atoi(match[1])
		counts = append(counts, count)
	}
	return counts
}

// awaitShares waits for more shares than can have been on their way.
func (p *process) awaitShares() {
	p.Helper()
	latest := func() int { return slices.Max(append(p.acceptedCounts(), 0)) }
	before := latest()
	sourcetest.Eventually(p, "further shares", func() bool { return latest() > before+10 })
}

func (p *process) awaitTimes(text string, times int) {
	p.Helper()
	sourcetest.Eventually(p, text, func() bool { return strings.Count(p.log.String(), text) >= times })
}

func (p *process) killPlugins() {
	for _, pid := range p.children() {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// longestStall returns the most intervals in a row over which a count stood still.
func longestStall(counts []int) (longest int) {
	for i, stall := 1, 0; i < len(counts); i++ {
		if stall++; counts[i] != counts[i-1] {
			stall = 0
		}
		longest = max(longest, stall)
	}
	return longest
}

func TestPluginIsReplacedWhileMining(t *testing.T) {
	m := newMachine(t)
	file, good := filepath.Join(m.plugins, "adit-plugin-scrypt"), m.read(testbin.Plugin(t, "scrypt"))
	// As cp does, in place.
	overwrite := func(content []byte) { m.must(os.WriteFile(file, content, 0o700)) }
	overwrite(good)
	pool, url := m.startPool("-a scrypt --difficulty 0.002 --block-interval 3600 --plugin-dir " + filepath.Dir(testbin.Plugin(t, "scrypt")))
	miner := m.start("-a scrypt -o %s -u rig -d cpu -t 1 --json --status-interval 0.1", url)
	miner.awaitShares()

	from := len(miner.acceptedCounts())
	overwrite(good)
	miner.await("replaced the plugin")
	miner.awaitShares()
	// Package rig tests the order of events that keeps the gap short. Its length is a measure of the
	// machine too, so only the soak test, which has that to itself, holds it to the limit.
	gap := time.Duration(longestStall(miner.acceptedCounts()[from:])+1) * 100 * time.Millisecond
	if t.Logf("the longest gap between shares was under %v", gap); gap > time.Second && os.Getenv("ADIT_SOAK") != "" {
		t.Error("the replacement cost a second of hashing")
	}

	overwrite(good[:len(good)/2])
	miner.await("a changed plugin file is not used")
	overwrite(m.wrongScrypt())
	miner.await("the old plugin goes on mining.*fails its known answer")
	// A restart must not pick up the bad file either.
	miner.killPlugins()
	miner.await("restarting the device's plugin")
	miner.awaitShares()

	mined := miner.stop()
	var served struct{ Accepted uint64 }
	if pool.signal(syscall.SIGTERM).decode(&served); served.Accepted != *mined.Accepted || !slices.IsSorted(miner.acceptedCounts()) {
		t.Errorf("the pool accepted %d shares, and the miner counted %v", served.Accepted, miner.acceptedCounts())
	}
	if strings.Count(miner.log.String(), "has taken over") != 1 {
		t.Error("a broken plugin took over")
	}
	if copies, _ := filepath.Glob(filepath.Join(m.home, ".cache/adit/running/*/*")); len(copies) > 0 {
		t.Errorf("left behind %q", copies)
	}
}

func TestRigFollowsTheSearchOrder(t *testing.T) {
	m := newMachine(t)
	earlier := t.TempDir()
	later := m.library(m.plugins, "toy", "NONE")
	_, url := m.startPool("-a toy")
	miner := m.start("-a toy -o %s -u rig -d cpu -t 1 --json --plugin-dir %s", url, earlier)
	miner.await("share accepted")

	m.start("plugin install %s --plugin-dir %s", m.library(m.home, "new", "CRASH_IN_SEARCH"), earlier).wait(0)
	miner.await(`old plugin goes on mining.*adit-plugin-toy\.so ended.*SIGSEGV`)
	m.start("plugin install %s --plugin-dir %s", later, earlier).wait(0)
	miner.await("replaced the plugin.*" + regexp.QuoteMeta(earlier))
	if list := m.start("plugin list --plugin-dir %s", earlier).wait(0); !strings.Contains(list, later+" (toy is shadowed by "+earlier) {
		t.Errorf("listed:\n%s", list)
	}
	m.start("plugin remove toy --plugin-dir %s", earlier).wait(0)
	miner.await("replaced the plugin.*" + regexp.QuoteMeta(later))

	// A restart needs the plugin's copy, which goes when the cache is emptied.
	m.must(os.Rename(filepath.Join(m.home, ".cache"), filepath.Join(m.home, "trash")))
	miner.awaitTimes("replaced the plugin", 3)
	miner.killPlugins()
	miner.await(`(?s)restarting the device's plugin.*device ready`)
	miner.stop()
}

func TestBadSharedObjectsAreNamedAndTheHostLives(t *testing.T) {
	m := newMachine(t, "mock")
	causes := map[string]string{"CRASH_AT_LOAD": "SIGSEGV", "NO_HASH": "lacks adit_hash", "VERSION": "interface version 2"}
	for fault := range causes {
		m.library(m.plugins, strings.ToLower(fault), fault)
	}
	miner := m.start("demo -a mock-cpu -t 1 --json")
	for fault, cause := range causes {
		miner.await(fmt.Sprintf(`skipping .*adit-plugin-%s\.so: .*%s`, strings.ToLower(fault), cause))
	}
	miner.await("share accepted")
	miner.stop()

	report := m.start("plugin test %s --backend cpu", m.library(m.home, "toy", "CRASH_IN_SEARCH")).wait(1)
	if !regexp.MustCompile(`FAIL +cpu +open +adit-plugin-toy\.so ended.*SIGSEGV`).MatchString(report) {
		t.Errorf("reported:\n%s", report)
	}
}

func TestInstallAndRemove(t *testing.T) {
	m := newMachine(t)
	good := m.read(testbin.Plugin(t, "scrypt"))
	public, private, err := minisign.GenerateKey(nil)
	m.must(err)
	stranger, _, err := minisign.GenerateKey(nil)
	m.must(err)
	keyFile, _ := public.MarshalText()
	m.write("key.pub", strings.ReplaceAll(string(keyFile)+"\n", "\n", "\r\n"))
	// As a browser leaves it: under any name, and not executable.
	m.must(os.Chmod(m.write("download", string(good)), 0o600))
	m.write("download.minisig", string(minisign.Sign(private, good)))
	m.write("wrong", string(m.wrongScrypt()))
	m.must(os.Chmod(m.write("open", string(good)), 0o666))
	m.write("libtoy.so.1", string(m.read(m.library(m.home, "toy", "NONE"))))
	lacking := m.library(m.home, "lacking", "NO_HASH")
	installed := filepath.Join(m.plugins, "adit-plugin-scrypt")
	wantOnly := func(want ...string) {
		t.Helper()
		if got, _ := filepath.Glob(m.plugins + "/*"); !slices.Equal(got, want) {
			t.Fatalf("the folder holds %q, want %q", got, want)
		}
	}

	for args, cause := range map[string]string{
		"wrong":       "fails its known answer",
		"open":        "chmod go-w",
		"absent":      "no such file",
		"libtoy.so.1": "must end in .so",
		lacking:       regexp.QuoteMeta(lacking + " lacks adit_hash"),
		".":           "it is a folder",
		"download --sha256 " + strings.Repeat("0", 64): "its SHA-256 is",
		"download --minisign-key " + stranger.String(): "not a signature of it",
		"wrong --minisign-key key.pub":                 "reading its signature",
	} {
		install := m.start("plugin install %s", args)
		install.wait(1)
		install.await(cause)
		wantOnly()
	}
	for _, args := range []string{"--sha256=", "--sha256=abc", "--minisign-key=", "--signature=download.minisig"} {
		m.start("plugin install download %s", args).wait(2)
	}
	for _, args := range []string{"download", fmt.Sprintf("open --sha256 %X", sha256.Sum256(good)), "download --minisign-key key.pub"} {
		m.start("plugin install %s", args).wait(0)
		wantOnly(installed)
	}
	if m.start("plugin install wrong").wait(1); !bytes.Equal(m.read(installed), good) {
		t.Error("a refused plugin has replaced the installed one")
	}

	m.start("plugin remove ../../../download").wait(2)
	m.start("plugin remove scrypt").wait(0)
	wantOnly()
	m.start("plugin remove scrypt").wait(1)

	m.must(os.WriteFile(installed+"-renamed", good, 0o700))
	m.start("%s", m.start("plugin remove scrypt").await("run: adit (.*)\n")).wait(0)
	wantOnly()
}

func TestAttachToAPluginStartedByHand(t *testing.T) {
	m := newMachine(t)
	server := m.start("plugin serve %s --debug", m.library(m.home, "toy", "NONE"))
	var address string
	sourcetest.Eventually(t, "the address", func() (printed bool) {
		_, address, printed = strings.Cut(server.stdout.String(), "--attach ")
		return printed
	})
	if report := m.start("plugin test --backend cpu --attach %s", address).wait(0); !strings.Contains(report, " 0 failed, 0 not tested") {
		t.Errorf("reported:\n%s", report)
	}
	miner := m.start("demo -a toy -d cpu -t 1 --json --attach %s", address)
	miner.await("share accepted")
	miner.stop()
	server.signal(os.Interrupt).wait(0)
	m.start("plugin list --attach %s", address).wait(1)
}
