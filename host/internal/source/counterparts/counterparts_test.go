package counterparts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

// One chain serves all the tests, since making it is most of their cost.
func TestLitecoin(t *testing.T) {
	node := startLitecoind(t)
	t.Run("solo", func(t *testing.T) { testSolo(t, node) })
	t.Run("saved block", func(t *testing.T) { testSavedBlock(t, node) })
	t.Run("foundation-stratum", func(t *testing.T) { testPool(t, node) })
}

type transaction struct {
	TxID, Hash string
	Vout       []struct {
		Value        float64
		ScriptPubKey struct{ Addresses []string }
	}
}

func testSolo(t *testing.T, node litecoind) {
	payee := node.call[string](t, "getnewaddress", "", "bech32")
	payment := node.call[string](t, "sendtoaddress", node.call[string](t, "getnewaddress", "", "legacy"), 10)
	node.pegIn(t)
	tip := node.call[int](t, "getblockcount")

	// The later blocks need new templates.
	shares := mineUntil(t, "three blocks", func() bool { return node.call[int](t, "getblockcount") >= tip+3 },
		"-o", "http://127.0.0.1:"+node.rpcPort, "-u", "u", "-p", "p", "--coinbase-addr", payee)
	// The answer to the last block may come too late to be counted.
	if mined := node.call[int](t, "getblockcount") - tip; shares.Accepted > mined || shares.Accepted < mined-1 {
		t.Errorf("adit counts %+v, and the chain has grown by %d", shares, mined)
	}

	block := node.call[struct {
		Tx   []transaction
		MWEB struct{ Kernels []any }
	}](t, "getblock", node.call[string](t, "getblockhash", tip+1), 2)
	if reward := block.Tx[0].Vout[0]; reward.Value <= 6.25 || !slices.Equal(reward.ScriptPubKey.Addresses, []string{payee}) {
		t.Errorf("the coinbase pays %+v, want the subsidy and fees to %s", reward, payee)
	}
	if !slices.ContainsFunc(block.Tx, func(tx transaction) bool { return tx.TxID == payment && tx.Hash != tx.TxID }) {
		t.Errorf("the block lacks %s as a witness transaction: %+v", payment, block.Tx)
	}
	if len(block.MWEB.Kernels) == 0 {
		t.Error("the block has no MWEB transaction")
	}
}

// testSavedBlock has one run find a block that it cannot submit, and the next one get no work.
func testSavedBlock(t *testing.T, node litecoind) {
	var withheld atomic.Value
	relay := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + node.rpcPort})
	relay.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // A long poll ends so.
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(withheld.Load().(string))) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		relay.ServeHTTP(w, r)
	}))
	defer front.Close()
	dir := t.TempDir()
	saved := func() []string {
		files, _ := filepath.Glob(filepath.Join(dir, "*", "*.hex"))
		return files
	}
	args := []string{"-o", front.URL, "-u", "u", "-p", "p", "--block-dir", dir, "--coinbase-addr", node.call[string](t, "getnewaddress")}

	withheld.Store("submitblock")
	mineUntil(t, "a saved block", func() bool { return len(saved()) > 0 }, args...)
	files := saved()
	withheld.Store("getblocktemplate")
	mineUntil(t, "the node's answer", func() bool { return len(saved()) == 0 }, args...)
	if tip := node.call[string](t, "getbestblockhash"); !strings.Contains(strings.Join(files, " "), tip) {
		t.Errorf("the tip is %s, and the saved blocks were %v", tip, files)
	}
}

// On regtest every other hash is a block, which the pool accepts whatever its difficulty. So this
// test goes by the difficulty that the pool itself works out for each share.
func testPool(t *testing.T, node litecoind) {
	const dir, difficulty, enough = "testdata/foundation", 0.002, 20
	installed := exec.Command("node", "-e", "require('foundation-stratum')")
	installed.Dir = dir
	if installed.Run() != nil {
		t.Skip("install foundation-stratum as host/internal/source/counterparts/" + dir + "/README.md says")
	}
	port := sourcetest.FreePorts(t, 1)[0]
	pool := start(t, nil, "node", dir+"/pool.js", port, fmt.Sprint(difficulty), node.rpcPort, node.call[string](t, "getnewaddress", "", "legacy"))
	pool.stdout.Want(t, "listening")

	shares := mineUntil(t, "shares", func() bool { return len(shareDifficulties(t, &pool.stdout)) >= enough },
		"-o", "stratum+tcp://127.0.0.1:"+port, "-u", "worker", "-p", "x")
	if shares.Accepted < enough/2 {
		t.Errorf("adit counts %+v", shares)
	}
	// Half of all shares are under twice the difficulty, unless the miner's target is too hard.
	if weakest := slices.Min(shareDifficulties(t, &pool.stdout)); weakest < difficulty || weakest >= 2*difficulty {
		t.Errorf("the weakest share has difficulty %v, at a pool that asks for %v", weakest, difficulty)
	}
}

// shareDifficulties reads the pool's log. As every share is a block, some are too late for their job.
func shareDifficulties(t *testing.T, log *sourcetest.Log) (difficulties []float64) {
	for line := range strings.Lines(log.String()) {
		var share struct {
			ShareDiff json.Number
			Error     string
		}
		if json.Unmarshal([]byte(line), &share) != nil || share.Error == "job not found" {
			continue
		}
		value, err := share.ShareDiff.Float64()
		if err != nil || share.Error != "" {
			t.Fatalf("the pool refused a share: %s", line)
		}
		difficulties = append(difficulties, value)
	}
	return difficulties
}
