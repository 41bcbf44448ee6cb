package ethash

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/sdk"
)

// The files in testdata were recorded against open-etc-pool-friends and go-ethereum 1.10.26.

// exchange is a recorded request, and all that the other side sent before the next one.
type exchange struct {
	sourcetest.Message
	replies []string
}

func recorded(t *testing.T, name string) []exchange {
	var exchanges []exchange
	for _, entry := range sourcetest.Transcript(t, "testdata/"+name+".jsonl") {
		switch entry.Dir {
		case "c2s":
			var next exchange
			if err := json.Unmarshal([]byte(entry.Line), &next.Message); err != nil {
				t.Fatal(err)
			}
			exchanges = append(exchanges, next)
		case "s2c":
			last := &exchanges[len(exchanges)-1]
			last.replies = append(last.replies, entry.Line)
		}
	}
	return exchanges
}

// play wants the recorded request, and answers it as recorded but for the id.
func (e exchange) play(t *testing.T, peer *sourcetest.Peer) {
	t.Helper()
	request := peer.Expect(e.Method)
	equal(t, e.Method, string(request.Params), string(e.Params))
	for _, line := range e.replies {
		peer.Send(strings.Replace(line, fmt.Sprintf(`{"id":%s,`, e.ID), fmt.Sprintf(`{"id":%s,`, request.ID), 1))
	}
}

// solution returns the one in a recorded eth_submitWork.
func (e exchange) solution(t *testing.T) sdk.Solution {
	var params []string
	if err := json.Unmarshal(e.Params, &params); err != nil {
		t.Fatal(err)
	}
	nonce, err := strconv.ParseUint(params[0], 0, 64)
	if err != nil {
		t.Fatal(err)
	}
	return sdk.Solution{Nonce: nonce, Extra: sdk.MustHex(params[2][2:])}
}

func TestEthereumStratumTranscript(t *testing.T) {
	exchanges := recorded(t, "ethereumstratum1-open-etc-pool-friends")
	r := start(t, "stratum2+tcp://"+address+":x@", func(o *source.Options) { o.Worker = "rig" })
	peer := r.Accept()
	exchanges[0].play(t, peer)
	exchanges[2].play(t, peer)
	exchanges[1].play(t, peer) // adit asks for extranonces after its login.

	job := r.Job()
	equal(t, "job", describe(job), "450a998a: header ec1cbbd0, seed 00000000, height 3, clean true")
	equal(t, "hashes per share", fmt.Sprintf("%.3f", job.Target.HashesPerSolution()), "64.000")
	equal(t, "nonces", nonces(job), "501f000000000000+1000000000000")

	for _, share := range []struct {
		exchange
		nonce uint64
		want  source.Outcome
	}{
		{exchanges[3], 0x501f000000000017, source.Accepted},
		{exchanges[4], 0x501fffffffffffff, source.Rejected},
		{exchange{exchanges[3].Message, []string{strings.Replace(exchanges[5].replies[0], "6", "4", 1), exchanges[5].replies[1]}},
			0x501f000000000017, source.Stale},
		{exchanges[6], 0x501f0000000f42bf, source.Accepted},
	} {
		verdict := submit(t, job, sdk.Solution{Nonce: share.nonce})
		share.play(t, peer)
		equal(t, "outcome", verdict().Outcome, share.want)
	}
	equal(t, "jobs after the pool repeated one", len(r.Jobs), 0)
}

func TestEthProxyTranscript(t *testing.T) {
	exchanges := recorded(t, "eth-proxy-open-etc-pool-friends")
	r := start(t, "stratum1+tcp://nobody@")
	peer := r.Accept()
	exchanges[0].play(t, peer)
	peer.Close()
	sourcetest.WantError(t, r.Err(), "refused the login: Invalid login")

	r = start(t, "stratum1+tcp://"+address+".rig:x@", func(o *source.Options) { o.ReportHashrate = true })
	peer = r.Accept()
	exchanges[1].play(t, peer)
	exchanges[2].play(t, peer)
	job := r.Job()
	equal(t, "job", describe(job), "9f14fc35: header 9f14fc35, seed 00000000, height 2, clean true")
	equal(t, "difficulty", job.Difficulty, 64)

	job.Template.(source.HashrateReporter).ReportHashrate(t.Context(), 500.4)
	exchanges[4].play(t, peer)
	for i, want := range []source.Outcome{source.Rejected, source.Accepted, source.Accepted} {
		share := exchanges[[]int{3, 5, 6}[i]]
		verdict := submit(t, job, share.solution(t))
		share.play(t, peer)
		equal(t, "outcome", verdict().Outcome, want)
	}
	equal(t, "pushed job", describe(r.Job()), "ec1cbbd0: header ec1cbbd0, seed 00000000, height 0, clean false")
	equal(t, "requests that name the rig", strings.Count(strings.ReplaceAll(r.log.String(), `\`, ""), `"worker":"rig"`), 5)
}

// replayNode answers each request as geth answered the same one, and eth_getWork with the next
// recorded work once a solution has been accepted.
func replayNode(t *testing.T, exchanges []exchange) (url string, reports <-chan string) {
	seen := make(chan string, 16)
	from := make(chan int, 1)
	from <- 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		first := <-from
		defer func() { from <- first }()
		var request sourcetest.Message
		if r.Header.Get("Content-Type") != "application/json" || json.NewDecoder(r.Body).Decode(&request) != nil {
			http.Error(w, "", http.StatusUnsupportedMediaType)
			return
		}
		for i, e := range exchanges[first:] {
			if e.Method == request.Method && string(e.Params) == string(request.Params) {
				fmt.Fprint(w, e.replies[0])
				if e.Method == "eth_submitWork" && strings.Contains(e.replies[0], "true") {
					first += i
				}
				if e.Method == "eth_submitHashrate" {
					seen <- e.replies[0]
				}
				return
			}
		}
		t.Errorf("geth was never sent %s %s", request.Method, request.Params)
	}))
	t.Cleanup(server.Close)
	return server.URL, seen
}

func TestGetworkTranscripts(t *testing.T) {
	t.Run("stock", func(t *testing.T) {
		exchanges := recorded(t, "geth-getwork-stock")
		url, _ := replayNode(t, exchanges)
		r := startNode(t, url)
		job := r.Job()
		equal(t, "job", describe(job), "8509ea17: header 8509ea17, seed 00000000, height 1, clean true")
		equal(t, "difficulty", job.Difficulty, 131072)
		equal(t, "outcome", submit(t, job, exchanges[1].solution(t))().Outcome, source.Accepted)
		equal(t, "next job", describe(r.Job()), "06fdf525: header 06fdf525, seed 00000000, height 2, clean false")
	})
	t.Run("lowered difficulty", func(t *testing.T) {
		exchanges := recorded(t, "geth-getwork-lowered-difficulty")[1:]
		url, reports := replayNode(t, exchanges)
		r := startNode(t, url)
		job := r.Job()
		equal(t, "a wrong mix", submit(t, job, exchanges[1].solution(t))().Outcome, source.Rejected)
		// The recording has this solution with too few digits, and then in full.
		equal(t, "a short nonce", submit(t, job, exchanges[2].solution(t))().Outcome, source.Accepted)
		equal(t, "next height", r.Job().Setup.Height, 2)
		job.Template.(source.HashrateReporter).ReportHashrate(t.Context(), 500)
		equal(t, "the reply to a report", <-reports, `{"jsonrpc":"2.0","id":1,"result":true}`)
	})
}
