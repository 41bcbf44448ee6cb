//go:build linux

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/host/internal/testbin"
)

// Litecoin's genesis block.
const (
	genesis = "010000000000000000000000000000000000000000000000000000000000000000000000d9ced4ed" +
		"1130f7b7faad9be25323ffafa33232a17c3edf6cfd97bee6bafbdd97b9aa8e4ef0ff0f1ecd513f7c"
	genesisNonce  = 2084524493
	genesisDigest = "001e67b013726fd7382e9acb69165b4b6316227fb3156b5b414ba6340c050000"
	genesisTarget = "00000ffff0000000000000000000000000000000000000000000000000000000"
)

func TestHash(t *testing.T) {
	m := newMachine(t, "scrypt")
	if got := m.start("hash -a SCRYPT %s 0x%s", genesis, strings.ToUpper(genesis)).wait(0); got != strings.Repeat(genesisDigest+"\n", 2) {
		t.Errorf("printed %q", got)
	}
	byFactor := m.start("hash -a scrypt:10 %s", genesis)
	if got := byFactor.wait(0); got == genesisDigest+"\n" || got != m.start("hash -a scrypt --param N=2048 %s", genesis).wait(0) {
		t.Errorf("scrypt:10 gave %q", got)
	}
	byFactor.await("scrypt:10 means scrypt with n=2048")
}

// The ethash plugin's own tests have the known answers; this one is about what reaches it.
func TestHashTakesAHeightAndANonce(t *testing.T) {
	m := newMachine(t, "ethash")
	header, nonce := strings.Repeat("ab", 32), "0000000000000042"
	digests := strings.Fields(m.start("hash -a ethash %s%s %[1]s %[2]s", header, nonce).wait(0))
	if len(digests) != 2 || digests[0] != digests[1] {
		t.Errorf("as one argument and as two: %q", digests)
	}
	m.start("hash -a ethash --height 99999999999 %s%s", header, nonce).wait(2)
	m.start("bench -a ethash --backend cpu --height 99999999999").wait(2)
}

func TestSearch(t *testing.T) {
	m := newMachine(t, "scrypt")
	got := m.start("search -a scrypt --backend cpu --target %s --start %d --count 100 %s", genesisTarget, genesisNonce-50, genesis).wait(0)
	if want := fmt.Sprintln(genesisNonce, genesisDigest); got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
	var nonces []string
	for line := range strings.Lines(m.start("search -a scrypt -d cpu --target %s --start 4294967293 --count 3 %s", strings.Repeat("f", 64), genesis).wait(0)) {
		nonces = append(nonces, strings.Fields(line)[0])
	}
	if !slices.Equal(nonces, []string{"4294967293", "4294967294", "4294967295"}) {
		t.Errorf("the last three nonces: %q", nonces)
	}
}

func TestSignalStopsASearch(t *testing.T) {
	p := newMachine(t, "scrypt").start("search -a scrypt:32 -d cpu -t 1 --target %s --count 4294967296 %s", strings.Repeat("f", 64), genesis)
	p.stdout.Want(t, "\n")
	p.signal(os.Interrupt).wait(0)
	p.await("stopped before the end")
}

func TestClosedPipeStopsAditInOrder(t *testing.T) {
	m := newMachine(t, "mock")
	for _, line := range []string{
		"search -a mock -d 0 --count 4294967296 --target " + strings.Repeat("f", 64) + " " + genesis,
		"demo -a mock -d 0 --time-limit 0",
	} {
		reader, writer, err := os.Pipe()
		m.must(err)
		m.must(reader.Close())
		ctx, cancel := context.WithTimeout(t.Context(), sourcetest.Patience)
		cmd := exec.CommandContext(ctx, testbin.Adit(t), strings.Fields(line)...)
		cmd.Env, cmd.Stdout, cmd.Stderr = m.env, writer, writer
		if err := cmd.Run(); err != nil {
			t.Errorf("%s: %v", line, err)
		}
		cancel()
		m.must(writer.Close())
	}
}

func TestBench(t *testing.T) {
	m := newMachine(t, "mock")
	var results []struct {
		Algorithm, Backend, Device string
		Rate                       float64 `json:"hashes_per_second"`
	}
	m.start("bench -t 1 -d 1,cpu --time-limit 0.01 --param weight=2 --json").decode(&results)
	var got []string
	for _, r := range results {
		got = append(got, fmt.Sprint(r.Algorithm, " ", r.Backend, " ", r.Device == "card fe:02", " ", r.Rate > 0))
	}
	if want := []string{"mock cuda true true", "mock opencl true true", "mock-cpu cpu false true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if table := m.start("--benchmark -k mock -U -d 0 --time-limit 0.01").wait(0); !strings.Contains(table, "cuda 0  card fe:01") || !strings.Contains(table, "H/s") {
		t.Errorf("printed:\n%s", table)
	}
}

func TestDevices(t *testing.T) {
	var devices []struct {
		Device, Kind string
		ID           string `json:"device_id"`
		Backends     []string
	}
	newMachine(t, "mock").start("devices --json").decode(&devices)
	if got, want := fmt.Sprint(devices), "[{0 discrete 0000:fe:01.0 [cuda opencl]} {1 discrete 0000:fe:02.0 [cuda opencl]} {cpu cpu cpu [cpu]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPluginList(t *testing.T) {
	m, other := newMachine(t, "mock"), newMachine(t, "mock")
	m.write(".config/adit/plugins/adit-plugin-broken", "#!/bin/sh\necho no libfoo >&2\n")
	m.write("adit-plugin-here", "#!/bin/sh\ntouch ran\n")
	table := m.start("--plugin-dir %s plugin list", other.plugins).wait(0)
	for _, want := range []string{"mock is shadowed by " + other.plugins, "adit-plugin-broken: ", "no libfoo", "with [2J in it"} {
		if !strings.Contains(table, want) {
			t.Errorf("no %q in:\n%s", want, table)
		}
	}
	var plugins []struct {
		Name, Error string
		Algorithms  []struct{ Name string }
	}
	m.start("plugin list --json").decode(&plugins)
	if len(plugins) != 2 || plugins[0].Error == "" || plugins[1].Algorithms[1].Name != "mock-cpu" {
		t.Errorf("listed %+v", plugins)
	}
	if _, err := os.Stat(filepath.Join(m.home, "ran")); err == nil {
		t.Error("a file in the working directory was run")
	}
}

func TestUnwritableCacheOnlyWarns(t *testing.T) {
	m := newMachine(t, "scrypt")
	p := m.start("hash -a scrypt --cache-dir %s/cache %s", m.write("file", ""), genesis)
	if got := p.wait(0); got != genesisDigest+"\n" || strings.Count(p.log.String(), "nothing can be cached") != 1 {
		t.Errorf("printed %q", got)
	}
}

func TestHelp(t *testing.T) {
	m := newMachine(t)
	for line, want := range map[string]string{
		"--help": "--url URL", "help search": "--target HEX", "plugin -h": "adit plugin list", "demo -h": "earns nothing", "-V": "adit ",
	} {
		if got := m.start("%s", line).wait(0); !strings.Contains(got, want) {
			t.Errorf("%s printed no %q:\n%s", line, want, got)
		}
	}
}

func TestBadUsage(t *testing.T) {
	m := newMachine(t, "mock")
	const pool = " -o 127.0.0.1:1 -u u --dry-run"
	for line, want := range map[string]string{
		"":                                         "adit demo",
		"benchmark":                                `unknown command "benchmark" (there are: demo, pool, bench`,
		"plugin":                                   "needs a command",
		"stratum+tcp://u:p@127.0.0.1:1":            "unexpected argument: a pool's URL goes after -o",
		"plugin lst":                               `unknown command "plugin lst"`,
		"demo -o 127.0.0.1:1":                      "does not take -o",
		"-R 30" + pool:                             "--retry-pause",
		"-a sha3" + pool:                           "(installed: mock, mock-cpu)",
		"-a mock -d 2" + pool:                      "there is no device 2",
		"-a mock --param x=1" + pool:               `unknown parameter "x"`,
		"-a mock --param weight=2" + pool:          "no proof of work",
		"-a mock --ethstratum ethv1" + pool:        "does not serve mock",
		"demo -a mock --tstop 70,71,72":            "3 values for 2",
		"demo -a mock --param weight=2":            "no proof of work",
		"pool -a mock --param weight=2 --listen 0": "no proof of work",
		"search -a mock --param weight=2 --target 1 --count 1 " + genesis:     "no proof of work",
		"search -a mock --target 1 --count 1 00":                              "80 bytes of data, not 1",
		"search -a mock --target 1 --start 4294967295 --count 2 " + genesis:   "past the last nonce",
		"search -a mock --target 0" + genesisTarget + " --count 1 " + genesis: "up to 64 digits",
		"search -a mock --count 1 " + genesis:                                 "needs --target",
		"hash -a mock 0g":                                                     "hexadecimal",
		"hash 00":                                                             "no algorithm",
		"pool -a mock --listen x":                                             "HOST:PORT",
		"bench --time-limit 0":                                                "above 0",
		"devices --plugin-dir none":                                           "not a folder",
	} {
		p := m.start("%s", line)
		if printed := p.wait(2); printed != "" || !strings.Contains(p.log.String(), want) {
			t.Errorf("%s: printed %q and logged %q, want %q", line, printed, &p.log, want)
		}
	}
}

func TestFailures(t *testing.T) {
	p := newMachine(t).start("demo")
	p.wait(1)
	p.await("no working adit-plugin-NAME was found in " + p.plugins)

	// Hiding the cards makes any machine one without a GPU.
	m := newMachine(t, "ethash")
	m.env = append(m.env, "CUDA_VISIBLE_DEVICES=-1")
	p = m.start("demo -a ethash --backend cuda")
	p.wait(1)
	p.await("--backend cuda: .*(NVIDIA|CUDA)")
}
