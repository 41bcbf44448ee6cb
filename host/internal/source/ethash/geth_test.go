package ethash

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/host/internal/testbin"
)

// startGeth returns the URL of a new chain's node. The test fails if that is sent a wrong solution.
func startGeth(t *testing.T) string {
	program, err := exec.LookPath("adit-test-geth")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("needs Unix, and adit-test-geth on the PATH: docs/ethash-pools.md says how to build it")
	}
	// At its first solution geth starts to build a dataset, which the test does not wait for.
	geth := exec.Command("nice", program)
	var log bytes.Buffer
	geth.Stderr = io.MultiWriter(&log, t.Output())
	if _, err := geth.StdinPipe(); err != nil { // It ends with this pipe, however the test ends.
		t.Fatal(err)
	}
	output, err := geth.StdoutPipe()
	if err == nil {
		err = geth.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = geth.Process.Kill()
		_ = geth.Wait()
		if strings.Contains(log.String(), "Invalid proof-of-work") {
			t.Error("geth was sent a wrong solution")
		}
	})
	url, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatalf("geth did not start: %v", err)
	}
	return strings.TrimSpace(url)
}

func TestGethAcceptsABlockOfAdits(t *testing.T) {
	t.Parallel()
	url := startGeth(t)
	node, err := jsonrpc.NewClient(sourcetest.Options(t, url), new(sourcetest.Log).Env())
	if err != nil {
		t.Fatal(err)
	}
	adit := exec.CommandContext(t.Context(), testbin.Adit(t), "-a", "ethash", "-o", url, "--backend", "cpu", "-t", "1", "--json",
		"--plugin-dir", filepath.Dir(testbin.Plugin(t, "ethash")), "--cache-dir", t.TempDir())
	var summary bytes.Buffer
	adit.Stdout, adit.Stderr = &summary, t.Output()
	if err := adit.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- adit.Wait() }()

	deadline := time.After(8 * time.Minute) // adit has a dataset of 1 GiB to build.
	for height := "0x0"; height == "0x0"; {
		select {
		case err := <-exited:
			t.Fatalf("adit ended without a block: %v", err)
		case <-deadline:
			t.Fatal("geth has no block")
		case <-time.After(100 * time.Millisecond):
		}
		if err := node.Call(t.Context(), &height, "eth_blockNumber"); err != nil {
			t.Error(err)
			break
		}
	}
	_ = adit.Process.Signal(os.Interrupt)
	if err := sourcetest.Await(t, "adit to exit", exited); err != nil {
		t.Error(err)
	}
	// Rejections prove nothing: geth also refuses good solutions that come faster than it stores them.
	var totals struct{ Accepted, Invalid int }
	if err := json.Unmarshal(summary.Bytes(), &totals); err != nil || totals.Accepted == 0 || totals.Invalid > 0 {
		t.Errorf("adit's summary: %s (%v)", &summary, err)
	}
}
