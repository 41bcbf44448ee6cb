package rig_test

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu/driver"
)

// The test binary doubles as a plugin. Its devices hash nothing: every period'th nonce wins, and
// a device called "NAME@SPEED" sleeps for as long as that speed would take. Its cache folder holds
// the faults that tests order, and a journal of what it did.

const pluginArgument = "serve-fake-plugin"

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == pluginArgument {
		sdk.Serve(fakePlugin(os.Args[2]))
		return
	}
	os.Exit(m.Run())
}

// The faults, which are ordered for a device by its name, a back end, "reference" or "tuner".
const (
	crash        = "crash"
	hang         = "hang"
	crawl        = "crawl"
	limp         = "limp"
	noMemory     = "no-memory"
	openSlowly   = "open-slowly"
	noOpen       = "no-open"
	wrongDigest  = "wrong-digest"
	wrongExtra   = "wrong-extra"
	outOfRange   = "out-of-range"
	duplicate    = "duplicate"
	missedTarget = "missed-target"
	tuneSlowly   = "tune-slowly"
)

// The seeds that mean something to a fake device.
var (
	slowSeed    = []byte("slow")
	unknownSeed = []byte("unknown")
)

func fakeHash(input []byte, period uint64) sdk.Output {
	digest := sdk.Digest(sha256.Sum256(input))
	top := binary.LittleEndian.Uint64(digest[24:])
	if uint64(binary.LittleEndian.Uint32(input[sdk.NonceOffset:]))%period == 0 {
		top /= period
	} else {
		top |= 0xff << 56
	}
	binary.LittleEndian.PutUint64(digest[24:], top)
	return sdk.Output{Digest: digest}
}

func fakeInfo(name string) sdk.Info {
	data := make([]byte, sdk.HeaderSize)
	return sdk.Info{
		Names: []string{name}, Family: sdk.Header, DigestOrder: sdk.LittleEndian, DifficultyMultiplier: 1, CoinbaseHash: sdk.SHA256d,
		Parameters:   []sdk.Parameter{{Name: "period", Default: "1", Parse: sdk.IntegerIn(1, 1<<31)}},
		KnownAnswer:  sdk.KnownAnswer{Data: data, Digest: fakeHash(data, 1).Digest},
		BackendNames: []string{sdk.CUDA, sdk.OpenCL},
	}
}

// fakeProcess is what the back ends and the reference of one plugin process share.
type fakeProcess struct {
	version   string
	hasDevice atomic.Bool
}

func fakePlugin(version string) sdk.Plugin {
	process := &fakeProcess{version: version}
	plugin := sdk.Plugin{Name: "fake", Version: version}
	for _, name := range []string{"fake", "other"} {
		plugin.Algorithms = append(plugin.Algorithms, sdk.Algorithm{
			Info:      fakeInfo(name),
			Reference: process.reference,
			Backends:  []sdk.Backend{fakeBackend{process, sdk.CUDA}, fakeBackend{process, sdk.OpenCL}, fakeBackend{process, sdk.CPU}},
		})
	}
	return plugin
}

// fault returns what is ordered for a subject. An order for one process is used up by this.
func (p *fakeProcess) fault(env sdk.Env, subject string) string {
	path := filepath.Join(env.CacheDir, p.version+"-"+subject)
	if fault, err := os.ReadFile(path + ".once"); err == nil && os.Remove(path+".once") == nil {
		return string(fault)
	}
	fault, _ := os.ReadFile(path + ".always")
	return string(fault)
}

func suffer(fault string) {
	switch fault {
	case crash:
		panic("ordered to crash")
	case hang:
		time.Sleep(time.Hour)
	case limp:
		time.Sleep(200 * time.Millisecond)
	case crawl:
		time.Sleep(shortStall * 5 / 4)
	}
}

func note(env sdk.Env, format string, args ...any) {
	journal, err := os.OpenFile(filepath.Join(env.CacheDir, "journal"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		panic(err)
	}
	defer journal.Close()
	fmt.Fprintf(journal, format+"\n", args...)
}

func (p *fakeProcess) reference(_ context.Context, env sdk.Env, setup sdk.Setup) (sdk.HashFunc, error) {
	if !p.hasDevice.Load() {
		suffer(p.fault(env, "reference"))
		if setup.Seed != nil {
			note(env, "reference %s", setup.Seed)
		}
	}
	return func(input []byte) (sdk.Output, error) { return fakeHash(input, uint64(env.Params.Int("period"))), nil }, nil
}

type fakeBackend struct {
	*fakeProcess
	name string
}

func (b fakeBackend) Name() string                 { return b.name }
func (fakeBackend) Parameters() []sdk.Parameter    { return nil }
func (fakeBackend) Devices() ([]sdk.Device, error) { return nil, errors.New("any id will do") }

func (b fakeBackend) Open(ctx context.Context, env sdk.Env, request sdk.OpenRequest) (sdk.Searcher, error) {
	b.hasDevice.Store(true)
	name, speed, _ := strings.Cut(request.DeviceID, "@")
	d := &fakeDevice{fakeProcess: b.fakeProcess, env: env, name: name}
	switch fault := b.fault(env, b.name); fault {
	case noOpen:
		return nil, errors.New("no kernel image for this device on " + b.name)
	case noMemory:
		return nil, driver.ErrOutOfMemory
	case openSlowly:
		d.progressUntilReleased(ctx, "compiling")
	default:
		suffer(fault)
	}
	var err error
	d.speed, err = strconv.ParseFloat(speed, 64)
	return d, err
}

type fakeDevice struct {
	*fakeProcess
	env   sdk.Env
	name  string
	speed float64
	// A fault shows only after the self-test, and then lasts as long as the process.
	tested    bool
	condition string
}

func (d *fakeDevice) Shape() sdk.Shape { return sdk.Shape{Lanes: 1, Granule: uint64(d.speed / 100)} }
func (*fakeDevice) Close() error       { return nil }

func (d *fakeDevice) Prepare(ctx context.Context, setup sdk.Setup) error {
	switch string(setup.Seed) {
	case string(unknownSeed):
		return sdk.Invalidf("unknown seed")
	case string(slowSeed):
		d.progressUntilReleased(ctx, "building")
	}
	return nil
}

func (d *fakeDevice) Tune(ctx context.Context, _ sdk.Work) error {
	note(d.env, "tuned %s", d.version)
	if d.fault(d.env, "tuner") == tuneSlowly {
		d.progressUntilReleased(ctx, "tuning")
	}
	return nil
}

func (d *fakeDevice) progressUntilReleased(ctx context.Context, step string) {
	const total = 1 << 30
	for done := uint64(0); ctx.Err() == nil; done++ {
		if _, err := os.Stat(filepath.Join(d.env.CacheDir, "released")); err == nil {
			d.env.Progress(step, total, total)
			return
		}
		d.env.Progress(step, done, total)
		time.Sleep(20 * time.Millisecond)
	}
}

func (d *fakeDevice) Search(_ int, batch sdk.Work) ([]sdk.Solution, error) {
	if d.tested {
		note(d.env, "searched %s %x %d %d", d.name, sha256.Sum256(batch.Data), batch.Start, batch.Count)
		if d.condition == "" {
			d.condition = d.fault(d.env, d.name)
		}
	}
	d.tested = true
	suffer(d.condition)
	time.Sleep(time.Duration(float64(batch.Count) / d.speed * float64(time.Second)))

	period := uint64(d.env.Params.Int("period"))
	solve := func(nonce uint64) sdk.Solution {
		return sdk.Solution{Nonce: nonce, Output: fakeHash(sdk.Header.Input(batch.Data, nonce), period)}
	}
	var solutions []sdk.Solution
	for nonce := (batch.Start + period - 1) / period * period; batch.Contains(nonce); nonce += period {
		solution := solve(nonce)
		if !batch.Target.MetBy(solution.Digest, sdk.LittleEndian) {
			continue
		}
		switch d.condition {
		case wrongDigest:
			solution.Digest[0] ^= 1
		case wrongExtra:
			solution.Extra = []byte{1}
		case outOfRange:
			solution.Nonce += 1 << 32
		case duplicate:
			solutions = append(solutions, solution)
		case missedTarget:
			solution = solve(nonce + 1)
		}
		solutions = append(solutions, solution)
	}
	return solutions, nil
}
