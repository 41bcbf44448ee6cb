package solo

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/sdk"
)

func TestABlockMatchesTheOneThatTheNodeAccepted(t *testing.T) {
	for templateNote, blockNote := range map[string]string{
		"height 2":                       "good block",
		"MWEB active, with transactions": "proposal, no proof of work",
	} {
		node := newFakeNode(t)
		node.set("getblocktemplate", recordedReply(t, templateNote))
		j := node.run().Job().Template.(*job)
		request, _ := recorded(t, blockNote)
		_, accepted, _ := strings.Cut(request, `"00000020`)
		accepted = "00000020" + accepted[:strings.IndexByte(accepted, '"')]

		// The recorder's coinbase script ends in other bytes, so take those over.
		const scriptAt, witnessScriptAt = 41, 80 + 1 + 2 + 41
		want := sdk.MustHex(accepted)
		script := want[witnessScriptAt : witnessScriptAt+1+int(want[witnessScriptAt])]
		if height := pushHeight(j.height); !bytes.HasPrefix(script[1:], height) || !bytes.HasPrefix(j.header.CoinbasePrefix[scriptAt+1:], height) {
			t.Errorf("the script %x or the coinbase %x lacks the height %x", script, j.header.CoinbasePrefix, height)
		}
		j.header.CoinbasePrefix = append(j.header.CoinbasePrefix[:scriptAt], script...)
		got := j.block(nil, uint64(want[sdk.NonceOffset]))
		if !bytes.Equal(got, want) {
			t.Errorf("%s: got\n%x, want\n%x", templateNote, got, want)
		}
	}
}

func TestEncodings(t *testing.T) {
	for height, want := range map[uint32]string{1: "51", 16: "60", 17: "0111", 127: "017f", 128: "028000", 256: "020001", 32768: "03008000", 3_000_000: "03c0c62d"} {
		if got := hex.EncodeToString(pushHeight(height)); got != want {
			t.Errorf("height %d is %s, want %s", height, got, want)
		}
	}
	for n, want := range map[uint64]string{252: "fc", 253: "fdfd00", 65535: "fdffff", 65536: "fe00000100"} {
		if got := hex.EncodeToString(compactSize(n)); got != want {
			t.Errorf("size %d is %s, want %s", n, got, want)
		}
	}
}

func TestRigsThatPayOneAddressSearchApart(t *testing.T) {
	node := newFakeNode(t)
	one, _ := node.run().Job().Template.Space(0)
	other, _ := node.run().Job().Template.Space(0)
	if bytes.Equal(one.Data, other.Data) {
		t.Errorf("both search %x", one.Data)
	}
}

func TestALongPollBringsTheNextTemplate(t *testing.T) {
	node := newFakeNode(t)
	running := node.run()
	first := running.Job()
	if first.ID != "2" || !first.Clean || !strings.HasPrefix(first.Target.String(), "7fffff00") {
		t.Errorf("got %+v", first)
	}
	newTip := recordedReply(t, "long poll")
	node.longPolls <- newTip
	second := running.Job()
	if second.ID != "5" || !second.Clean {
		t.Errorf("a new tip gives %+v", second)
	}
	sourcetest.Await(t, "the old tip's job to expire", first.Expired)
	node.longPolls <- strings.Replace(newTip, `"longpollid":"`, `"longpollid":"more fees`, 1)
	if job := running.Job(); job.ID != "5" || job.Clean {
		t.Errorf("the same tip gives %+v", job)
	}
	node.set("getblocktemplate", "")
	node.longPolls <- ""
	sourcetest.WantError(t, running.Err(), "HTTP 500")
	select {
	case <-second.Expired:
		t.Error("a block on the latest tip would be dropped")
	default:
	}
}

func TestANodeWithoutLongPollingIsPolled(t *testing.T) {
	node := newFakeNode(t)
	node.options.PollInterval = 10 * time.Millisecond
	node.set("getblocktemplate", strings.Replace(recordedReply(t, "height 2"), "longpollid", "absent", 1))
	running := node.run()
	running.Job()
	node.set("getblocktemplate", recordedReply(t, "long poll"))
	sourcetest.Eventually(t, "the new tip", func() bool { return running.Job().ID == "5" })
}

func TestNoWorkComesFromAnUnusableNode(t *testing.T) {
	template, address := recordedReply(t, "height 2"), recordedReply(t, "validateaddress")
	for _, test := range []struct{ method, reply, want string }{
		{"validateaddress", `{"result":{"isvalid":false},"error":null}`, "not valid on the node's chain"},
		{"validateaddress", strings.Replace(address, `"ismweb":false`, `"ismweb":true`, 1), "MWEB address"},
		{"validateaddress", strings.Replace(address, `"ismweb":false`, `"witness_version":2`, 1), "anyone could spend"},
		{"validateaddress", strings.Replace(address, "scriptPubKey", "absent", 1), "no script"},
		{"getblocktemplate", recordedReply(t, "fresh chain"), "initial sync"},
		{"getblocktemplate", `{"result":null,"error":null}`, "null"},
		{"getblocktemplate", strings.Replace(template, `"csv"`, `"!signet"`, 1), `rule "signet" is not supported`},
		{"getblocktemplate", strings.Replace(template, "coinbasevalue", "absent", 1), "no coinbasevalue"},
		{"getblocktemplate", strings.Replace(template, `"height":2`, `"height":-2`, 1), "malformed result"},
		{"getblocktemplate", strings.Replace(template, `"7fffff00`, `"00000000`, 1), "target is 0"},
		{"getblocktemplate", strings.Replace(template, `"207fffff"`, `"207f"`, 1), "bits has 4 digits"},
		{"proposal", `{"result":"bad-cb-payee","error":null}`, "would refuse a block made from its template: bad-cb-payee"},
	} {
		node := newFakeNode(t)
		node.set(test.method, test.reply)
		running := node.run()
		err := running.Err()
		sourcetest.WantError(t, err, test.want)
		if len(running.Jobs) > 0 || errors.Is(err, source.ErrMisconfigured) != (test.method == "validateaddress") {
			t.Errorf("%d jobs before %v", len(running.Jobs), err)
		}
	}
}

func TestTheNodesVerdicts(t *testing.T) {
	for note, want := range map[string]source.Verdict{
		"good block":         {Outcome: source.Accepted},
		"same block again":   {Outcome: source.Accepted},
		"stale sibling":      {Outcome: source.Stale, Reason: "inconclusive"},
		"hash above target":  {Outcome: source.Rejected, Reason: "high-hash"},
		"wrong BIP34 height": {Outcome: source.Rejected, Reason: "bad-cb-height"},
		"MWEB tail missing":  {Outcome: source.Rejected, Reason: "Block decode failed"},
	} {
		node := newFakeNode(t)
		node.set("submitblock", recordedReply(t, note))
		job := node.run().Job()
		if got := job.Template.Submit(t.Context(), 3, sdk.Solution{Nonce: 7}); got != want {
			t.Errorf("%s: got %v, want %v", note, got, want)
		}
		space, _ := job.Template.Space(3)
		if block := <-node.blocks; !strings.HasPrefix(block, hex.EncodeToString(sdk.Header.Input(space.Data, 7))) {
			t.Errorf("submitted %s", block)
		}
	}
}

func (n *fakeNode) savedFiles() []string {
	files, _ := filepath.Glob(filepath.Join(n.options.BlockDir, "*", "*"))
	return files
}

func TestABlockIsRetriedUntilTheNodeAnswers(t *testing.T) {
	node := newFakeNode(t)
	node.set("submitblock", "")
	job := node.run().Job()
	verdict := make(chan source.Verdict, 1)
	go func() { verdict <- job.Template.Submit(t.Context(), 0, sdk.Solution{}) }()
	first := sourcetest.Await(t, "the block", node.blocks)
	node.set("submitblock", `{"result":null,"error":{"code":-28,"message":"Loading block index..."}}`)
	for range 2 {
		if again := sourcetest.Await(t, "a retry", node.blocks); again != first || len(node.savedFiles()) != 1 {
			t.Errorf("retried with %s, having saved %v", again, node.savedFiles())
		}
	}
	node.set("submitblock", recordedReply(t, "good block"))
	if got := sourcetest.Await(t, "the verdict", verdict); got.Outcome != source.Accepted || len(node.savedFiles()) > 0 {
		t.Errorf("got %v, and %v is left", got, node.savedFiles())
	}
}

func TestABlockFoundAtShutdownIsSavedAndSubmittedOnTheNextStart(t *testing.T) {
	stopping, stop := context.WithCancel(t.Context())
	stop()
	node := newFakeNode(t)
	node.set("submitblock", "")
	verdict := node.run().Job().Template.Submit(stopping, 0, sdk.Solution{})
	block, files := sourcetest.Await(t, "one attempt", node.blocks), node.savedFiles()
	if len(files) != 1 || verdict.Outcome != source.Stale || !strings.Contains(verdict.Reason, files[0]) {
		t.Fatalf("got %v, and saved %v", verdict, files)
	}
	if text, err := os.ReadFile(files[0]); err != nil || string(text) != block+"\n" {
		t.Errorf("saved %s (%v), want %s", text, err, block)
	}

	// A node that is still catching up has not judged it.
	node.set("submitblock", `{"result":"prev-blk-not-found","error":null}`)
	node.run().Job()
	for range 2 {
		if again := sourcetest.Await(t, "the saved block", node.blocks); again != block || len(node.savedFiles()) != 1 {
			t.Errorf("submitted %s, and %v is left", again, node.savedFiles())
		}
	}
	node.set("submitblock", recordedReply(t, "good block"))
	sourcetest.Eventually(t, "the file's removal", func() bool { return len(node.savedFiles()) == 0 })
}

func TestABlockIsSavedWhileTheNodeHangs(t *testing.T) {
	node := newFakeNode(t)
	job := node.run().Job()
	node.mu.Lock()
	verdict := make(chan source.Verdict, 1)
	go func() { verdict <- job.Template.Submit(t.Context(), 0, sdk.Solution{}) }()
	saved := func() bool { return strings.Contains(strings.Join(node.savedFiles(), ""), blockExtension) }
	sourcetest.Eventually(t, "the file", saved)
	second := job.Template.Submit(t.Context(), 1, sdk.Solution{})
	node.mu.Unlock()
	if got := sourcetest.Await(t, "the verdict", verdict); got.Outcome != source.Accepted || second.Outcome != source.Stale || saved() {
		t.Errorf("got %v and %v, and %v is left", got, second, node.savedFiles())
	}
}

func TestABlockWhoseFolderIsUnusableGoesAmongTheTemporaryFiles(t *testing.T) {
	stopping, stop := context.WithCancel(t.Context())
	stop()
	node := newFakeNode(t)
	t.Setenv("TMPDIR", t.TempDir())
	node.options.BlockDir = filepath.Join(node.options.BlockDir, "a file")
	if err := os.WriteFile(node.options.BlockDir, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	node.set("submitblock", "")
	verdict := node.run().Job().Template.Submit(stopping, 0, sdk.Solution{})
	_, path, _ := strings.Cut(verdict.Reason, "saved in ")
	if text, err := os.ReadFile(path); err != nil || string(text) != sourcetest.Await(t, "one attempt", node.blocks)+"\n" {
		t.Errorf("got %v, and saved %s (%v)", verdict, text, err)
	}
	node.log.Want(t, "--block-dir")
}
