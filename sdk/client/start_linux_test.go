package client_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

// The test program doubles as a plugin, whose version is its environment.
func TestMain(m *testing.M) {
	if os.Getenv("BE_A_PLUGIN") == "" {
		os.Exit(m.Run())
	}
	sdk.Serve(sdk.Plugin{Name: "double", Version: strings.Join(os.Environ(), " "), Algorithms: []sdk.Algorithm{{
		Names: []string{"double"}, Family: sdk.Ethash, KnownAnswer: sdk.KnownAnswer{Data: make([]byte, 32)},
		Reference: sdk.Plain(func([]byte) [sha256.Size]byte { panic("out of its depth") }),
	}}})
}

func startDouble(t *testing.T) *client.Client {
	t.Helper()
	plugin, err := client.Start(t.Context(), client.Command{Path: os.Args[0], Env: []string{"BE_A_PLUGIN=1"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(plugin.Close)
	return plugin
}

func TestPluginSeesOnlyTheAllowedEnvironment(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "3")
	t.Setenv("POOL_PASSWORD", "secret")
	description, err := startDouble(t).Describe(t.Context())
	if seen := description.Version; err != nil || !strings.Contains(seen, "CUDA_VISIBLE_DEVICES=3") || strings.Contains(seen, "secret") {
		t.Errorf("the plugin saw %q (%v)", seen, err)
	}
}

func TestRunningPluginHasNothingInTheTemporaryFolder(t *testing.T) {
	temporary, err := os.MkdirTemp("/tmp", "") // The name of t.TempDir is too long to be used.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(temporary) })
	t.Setenv("TMPDIR", temporary)
	plugin := startDouble(t)
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("a killed host would leave %v", left)
	}
	if _, err := plugin.Describe(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestTemporaryFolderMayHaveALongName(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("x", 108))
	if err := os.Mkdir(long, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", long)
	startDouble(t)
}

func TestCrashIsExplainedByItsFirstLine(t *testing.T) {
	_, err := startDouble(t).Hash(t.Context(), client.Selection{Algorithm: "double"}, sdk.Setup{}, nil)
	if err == nil || !strings.Contains(err.Error(), "(exit status 2): panic: out of its depth") {
		t.Errorf("got %v", err)
	}
}

func TestCloseEndsAFrozenPlugin(t *testing.T) {
	plugin := startDouble(t)
	if err := syscall.Kill(plugin.Pid(), syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	plugin.Close()
	awaitEnd(t, plugin)
}

// awaitEnd waits until the plugin's process has been waited for.
func awaitEnd(t *testing.T, plugin *client.Client) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); syscall.Kill(plugin.Pid(), 0) == nil; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the plugin is still there")
		}
	}
}

func TestStreamLosesPatienceWithAFrozenPlugin(t *testing.T) {
	plugin := startDouble(t)
	if err := syscall.Kill(plugin.Pid(), syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	if _, err := syscall.Wait4(plugin.Pid(), nil, syscall.WUNTRACED, nil); err != nil {
		t.Fatal(err)
	}
	stream, err := plugin.Mine(t.Context(), client.MineOptions{Patience: time.Millisecond})
	if err == nil {
		_, err = stream.Recv()
	}
	if !strings.Contains(fmt.Sprint(err), "frozen") {
		t.Errorf("got %v", err)
	}
	_ = syscall.Kill(plugin.Pid(), syscall.SIGCONT)
}

func TestEscapedChildDoesNotHoldUpTheEnd(t *testing.T) {
	// The child lives for as long as its output is read.
	const script = `setsid sh -c 'while echo >&2; do sleep 0.05; done' & BE_A_PLUGIN=1 exec "$0"`
	plugin, err := client.Start(t.Context(), client.Command{Path: "/bin/sh", Args: []string{"-c", script, os.Args[0]}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	plugin.Close()
	awaitEnd(t, plugin)
}

func TestWhatIsNoPluginIsNamed(t *testing.T) {
	for script, cause := range map[string]string{
		"echo hello; sleep 60":       `not an adit plugin: it printed "hello"`,
		"echo no luck >&2; exit 3":   "(exit status 3): no luck",
		"echo '1|9|unix|/x|grpc'":    "Plugin version: 9",
		"sleep 60 & exec sleep 6000": "did not answer in time",
	} {
		path := filepath.Join(t.TempDir(), "script")
		if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
		patience := time.Minute
		if strings.Contains(cause, "in time") {
			patience = 100 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		if _, err := client.Start(ctx, client.Command{Path: "/bin/sh", Args: []string{path}}, nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", script, err, cause)
		}
		cancel()
	}
}
