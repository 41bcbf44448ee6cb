package ethash

import (
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/sdk"
)

const no = `"result":false`

func TestRepeatedRejectionsHintAtAnotherNetwork(t *testing.T) {
	const stale = `"error":[21,"job not found"]`
	r := start(t, "stratum1+tcp://wallet@")
	running := r.Running
	// Each share has a connection of its own.
	wantHints := func(want int, answers ...string) {
		t.Helper()
		for _, answer := range answers {
			peer := r.Accept()
			greetProxy(peer)
			verdict := submit(t, running.Job(), sdk.Solution{})
			peer.Answer("eth_submitWork", answer)
			verdict()
			peer.Close()
			sourcetest.WantError(t, running.Err(), "closed")
			running = sourcetest.Run(t, r.source)
		}
		equal(t, "hints", strings.Count(r.log.String(), wrongNetworkHint), want)
	}
	wantHints(0, no, no, yes, no, stale, no)
	wantHints(1, no)
	wantHints(1, no, no, no)
}

func TestRejectedBlocksHintAtAnotherNetwork(t *testing.T) {
	server := scriptedNode(t, func(method string) string {
		if method == "eth_getWork" {
			return getWork("0xff", "")
		}
		return no
	})
	log := new(sourcetest.Log)
	node, err := NewNode(sourcetest.Options(t, server.URL), log.Env())
	if err != nil {
		t.Fatal(err)
	}
	job := sourcetest.Run(t, node).Job()
	for range suspiciousRejections {
		submit(t, job, sdk.Solution{})()
	}
	log.Want(t, wrongNetworkHint)
}
