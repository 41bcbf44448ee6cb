package solo

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/sdk"
)

// The transcript was recorded from Litecoin Core 0.21.2.1.
func recorded(t *testing.T, note string) (request, reply string) {
	t.Helper()
	entries := sourcetest.Transcript(t, "testdata/litecoind-gbt.jsonl")
	for i, entry := range entries {
		if entry.Note == note || note == "validateaddress" && strings.Contains(entry.Line, note) {
			return entry.Line, entries[i+1].Line
		}
	}
	t.Fatalf("the transcript has no %q", note)
	return "", ""
}

func recordedReply(t *testing.T, note string) string {
	t.Helper()
	_, reply := recorded(t, note)
	return reply
}

// fakeNode answers as the recorded one did, until a test sets other replies.
type fakeNode struct {
	t       *testing.T
	options source.Options
	log     sourcetest.Log
	// longPolls answers a waiting long poll, and blocks has every one that was submitted.
	longPolls chan string
	blocks    chan string

	mu sync.Mutex
	// replies are by method, or "proposal". An empty one is an HTTP failure.
	replies map[string]string
}

func newFakeNode(t *testing.T) *fakeNode {
	n := &fakeNode{t: t, longPolls: make(chan string), blocks: make(chan string, 1024), replies: map[string]string{
		"validateaddress":  recordedReply(t, "validateaddress"),
		"getblocktemplate": recordedReply(t, "height 2"),
		"proposal":         recordedReply(t, "proposal, no proof of work"),
		"submitblock":      recordedReply(t, "good block"),
	}}
	server := httptest.NewServer(n)
	t.Cleanup(server.Close)
	n.options = sourcetest.Options(t, server.URL)
	n.options.PayoutAddress, n.options.BlockDir = "mu81K4EkvcqgqGXxaMMT2d6wAYs8w2MfS6", t.TempDir()
	return n
}

func (n *fakeNode) set(method, reply string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.replies[method] = reply
}

func (n *fakeNode) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Method string
		Params []json.RawMessage
	}
	if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &request) != nil {
		return
	}
	param := string(request.Params[0])
	if strings.Contains(param, "proposal") {
		request.Method = "proposal"
	}
	n.mu.Lock()
	reply := n.replies[request.Method]
	n.mu.Unlock()
	switch {
	case request.Method == "submitblock":
		n.blocks <- strings.Trim(param, `"`)
	case request.Method == "getblocktemplate" && (!strings.Contains(param, `"segwit"`) || !strings.Contains(param, `"mweb"`)):
		reply = recordedReply(n.t, "mweb rule missing")
	case strings.Contains(param, "longpollid"):
		select {
		case reply = <-n.longPolls:
		case <-r.Context().Done():
		}
	}
	if !strings.Contains(reply, `"error":null`) {
		w.WriteHeader(http.StatusInternalServerError)
	}
	_, _ = io.WriteString(w, reply)
}

// run starts a new source, as a new process would.
func (n *fakeNode) run() *sourcetest.Running {
	node, err := New(n.options, sdk.Info{}, n.log.Env())
	if err != nil {
		n.t.Fatal(err)
	}
	return sourcetest.Run(n.t, node)
}
