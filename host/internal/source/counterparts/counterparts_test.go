package counterparts

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

// One chain serves both tests, since making it is most of their cost.
func TestLitecoin(t *testing.T) {
	node := startLitecoind(t)
	t.Run("solo", func(t *testing.T) { testSolo(t, node) })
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
	payee := call[string](t, node, "getnewaddress", "", "bech32")
	payment := call[string](t, node, "sendtoaddress", call[string](t, node, "getnewaddress", "", "legacy"), 10)
	node.pegIn(t)
	tip := call[int](t, node, "getblockcount")

	// The later blocks need new templates.
	shares := mineUntil(t, "three blocks", func() bool { return call[int](t, node, "getblockcount") >= tip+3 },
		"-o", "http://127.0.0.1:"+node.rpcPort, "-u", "u", "-p", "p", "--coinbase-addr", payee)
	// The answer to the last block may come too late to be counted.
	if mined := call[int](t, node, "getblockcount") - tip; shares.Accepted > mined || shares.Accepted < mined-1 {
		t.Errorf("adit counts %+v, and the chain has grown by %d", shares, mined)
	}

	block := call[struct {
		Tx   []transaction
		MWEB struct{ Kernels []any }
	}](t, node, "getblock", call[string](t, node, "getblockhash", tip+1), 2)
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

// On regtest every other hash is a block, which the pool accepts whatever its difficulty. So this
// test goes by the difficulty that the pool itself works out for each share.
func testPool(t *testing.T, node litecoind) {
	const dir, difficulty, enough = "testdata/foundation", 0.002, 20
	installed := exec.Command("node", "-e", "require('foundation-stratum')")
	installed.Dir = dir
	if installed.Run() != nil {
		t.Skip("install foundation-stratum as host/internal/source/counterparts/" + dir + "/README.md says")
	}
	port := freePorts(t, 1)[0]
	pool := start(t, nil, "node", dir+"/pool.js", port, fmt.Sprint(difficulty), node.rpcPort, call[string](t, node, "getnewaddress", "", "legacy"))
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
