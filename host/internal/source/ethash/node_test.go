package ethash

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/sdk"
)

// scriptedNode replies with the members that answer gives, or drops the connection if there are none.
func scriptedNode(t *testing.T, answer func(method string) string) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request sourcetest.Message
		_ = json.NewDecoder(r.Body).Decode(&request)
		members := answer(request.Method)
		if members == "" {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprintf(w, `{"id":1,%s}`, members)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestNodeIsAskedUntilItHasWork(t *testing.T) {
	var polls atomic.Int32
	server := scriptedNode(t, func(string) string {
		if polls.Add(1) < 3 {
			return `"error":{"code":-32000,"message":"no mining work available yet"}`
		}
		return getWork("0xff", "")
	})
	r := startNode(t, server.URL)
	r.Job()
	sourcetest.Eventually(t, "further polls", func() bool { return polls.Load() > 5 })
	server.Close()
	sourcetest.WantError(t, r.Err(), "eth_getWork")
	equal(t, "jobs while the work stayed the same", len(r.Jobs), 0)
}

func TestBlockIsSentUntilTheNodeAnswers(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int32
	job := startNode(t, scriptedNode(t, func(method string) string {
		switch {
		case method == "eth_getWork":
			return getWork("0xff", "")
		case attempts.Add(1) == 1:
			return ""
		}
		return yes
	}).URL).Job()
	equal(t, "outcome", submit(t, job, sdk.Solution{})().Outcome, source.Accepted)
	equal(t, "attempts", attempts.Load(), 2)

	exiting, cancel := context.WithCancel(t.Context())
	cancel()
	equal(t, "outcome at exit", job.Template.Submit(exiting, 0, sdk.Solution{}).Outcome, source.Accepted)
}

func TestRefusedBlockHasTheNodesReason(t *testing.T) {
	job := startNode(t, scriptedNode(t, func(method string) string {
		if method == "eth_getWork" {
			return getWork("0xff", "")
		}
		return `"error":{"code":-32000,"message":"not supported"}`
	}).URL).Job()
	want := source.Verdict{Outcome: source.Rejected, Reason: "eth_submitWork: not supported (code -32000)"}
	equal(t, "verdict", submit(t, job, sdk.Solution{})(), want)
}

func TestBlockOnOldWorkIsStale(t *testing.T) {
	var polls atomic.Int32
	r := startNode(t, scriptedNode(t, func(method string) string {
		switch {
		case method != "eth_getWork":
			return `"result":false`
		case polls.Add(1) == 1:
			return getWork("0xff", "")
		}
		return strings.ReplaceAll(getWork("0xff", ""), "11", "33")
	}).URL)
	old, current := r.Job(), r.Job()
	equal(t, "old work", submit(t, old, sdk.Solution{})().Outcome, source.Stale)
	equal(t, "current work", submit(t, current, sdk.Solution{})().Outcome, source.Rejected)
}

func TestOnlyANewEpochVoidsANodesJob(t *testing.T) {
	first := getWork("0xff", "")
	nextBlock := strings.ReplaceAll(first, "11", "33")
	replies := make(chan string, 1)
	defer close(replies)
	r := startNode(t, scriptedNode(t, func(string) string { return <-replies }).URL)
	jobOf := func(reply string) source.Job {
		replies <- reply
		return r.Job()
	}
	void := func(job source.Job) bool {
		select {
		case <-job.Expired:
			return true
		default:
			return job.Expired == nil
		}
	}

	old := jobOf(first)
	jobOf(nextBlock)
	equal(t, "void after a new block", void(old), false)
	current := jobOf(strings.ReplaceAll(nextBlock, "22", "44"))
	equal(t, "void after a new seed", void(old), true)
	replies <- `"result":[]`
	sourcetest.WantError(t, r.Err(), "eth_getWork")
	equal(t, "void after a failed poll", void(current), false)
}
