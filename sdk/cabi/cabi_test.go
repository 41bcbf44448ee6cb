//go:build unix

package cabi

import (
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
	"github.com/adit-miner/adit/sdk/plugintest"
)

func build(t *testing.T, fault string) string {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("install a C compiler")
	}
	path := filepath.Join(t.TempDir(), "toy.so")
	if output, err := exec.Command("cc", "-O1", "-I.", "-shared", "-fPIC", "-DFAULT_"+fault, "-o", path, "testdata/library.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

func load(t *testing.T, fault string) sdk.Plugin {
	t.Helper()
	plugin, err := Load(build(t, fault))
	if err != nil {
		t.Fatal(err)
	}
	return plugin
}

func TestDescription(t *testing.T) {
	plugin := load(t, "NONE")
	a := plugin.Algorithms[0]
	var backends []string
	for _, backend := range a.Backends {
		backends = append(backends, backend.Name())
	}
	got := fmt.Sprintln(plugin.Name, plugin.Version, a.Family, a.CoinbaseHash, a.DifficultyMultiplier, a.Parameters[0].Default, a.Parameters[1].Name, backends)
	if want := "toy 1.2 ethash sha256 256 5 salt [opencl cpu]\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestConformance(t *testing.T) { plugintest.Run(t, load(t, "NONE")) }

func TestParametersAndSetUpReachTheLibrary(t *testing.T) {
	plugin := load(t, "NONE")
	plugintest.Answers(t, plugin, []plugintest.Vector{{
		Setup: sdk.Setup{Seed: []byte{20}, Height: 300, HasHeight: true},
		Input: hex.EncodeToString(sdk.Ethash.Input(plugin.Algorithms[0].KnownAnswer.Data, plugin.Algorithms[0].KnownAnswer.Nonce)),
		Hash:  "96ff6b762a3736d460ed8ed6ea6bbd4ae1bdd55aec26a79d72a5446c34d03291",
	}}, plugintest.Param("salt", "7"), plugintest.Backends(sdk.CPU))
}

func TestOverflowingResults(t *testing.T) {
	for fault, want := range map[string]string{"NONE": "<nil>", "OVERRUN": "more solutions than its capacity"} {
		plugin, err := client.InProcess(t.Context(), load(t, fault), nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(plugin.Close)
		stream, err := plugin.Mine(t.Context(), client.MineOptions{Algorithm: "toy", Backend: sdk.CPU})
		if err != nil {
			t.Fatal(err)
		}
		const count = 2 * capacity
		found, err := stream.Search(client.Assignment{Data: make([]byte, 32), Count: count, Target: sdk.TargetOneIn(1)})
		found = slices.CompactFunc(found, func(a, b sdk.Solution) bool { return a.Nonce == b.Nonce })
		if !strings.Contains(fmt.Sprint(err), want) || err == nil && len(found) != count {
			t.Errorf("fault %s: %d solutions and error %v", fault, len(found), err)
		}
	}
}

func TestOnlyOneBatchOverflows(t *testing.T) {
	const batches, count = 10, 4 * capacity
	var hashed uint32
	everyNonceWins := func(_ *cDevice, _ uint32, work *cWork, _ []cSolution, found *uint32) string {
		hashed, *found = hashed+work.count, work.count
		return ""
	}
	s, err := (&library{searchAPI: searchAPI{everyNonceWins}}).open(sdk.Env{}, cDevice{lanes: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for range batches {
		if found, err := s.Search(0, sdk.Work{Count: count, Target: sdk.TargetOneIn(1)}); len(found) != count {
			t.Fatalf("%d solutions (%v)", len(found), err)
		}
	}
	if want := uint32((batches + 1) * count); hashed != want {
		t.Errorf("%d nonces were hashed, want %d", hashed, want)
	}
}

func TestRefusalsNameTheFileAndTheCause(t *testing.T) {
	text := filepath.Join(t.TempDir(), "text.so")
	if err := os.WriteFile(text, []byte("not a library"), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, cause := range map[string]string{
		build(t, "VERSION"):      "interface version 2",
		build(t, "NO_HASH"):      "lacks adit_hash",
		build(t, "NO_SEARCH"):    "lacks adit_search",
		build(t, "NULL"):         "returned NULL",
		build(t, "SHORT_DIGEST"): "known_digest has 1 bytes",
		text:                     "",
	} {
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want the file and %q", err, cause)
		}
	}
}
