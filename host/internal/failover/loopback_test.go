package failover_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/adit-miner/adit/host/internal/failover"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/protocol"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/sdk"
)

// jobs is a sink that passes on every job, and an empty one for Idle.
type jobs chan source.Job

func (j jobs) Job(_ failover.Pool, job source.Job) { j <- job }
func (j jobs) Idle()                               { j <- source.Job{} }

// serve accepts a connection, and gives it a job and then the answer to its login.
func serve(pool *sourcetest.Pool, job string, loggedIn bool) *sourcetest.Peer {
	peer := pool.Accept()
	peer.Answer("mining.subscribe", `"result":[[],"aabbccdd",4]`)
	peer.Notify("mining.notify", fmt.Sprintf(`[%q,"%s","01","02",[],"20000000","207fffff","6b38dff3",true]`, job, strings.Repeat("ab", 32)))
	peer.Answer("mining.authorize", fmt.Sprintf(`"result":%t`, loggedIn))
	return peer
}

func TestStratumPoolsOnLoopback(t *testing.T) {
	primary, backup := sourcetest.Listen(t), sourcetest.Listen(t)
	var pools []failover.Pool
	for _, pool := range []*sourcetest.Pool{primary, backup} {
		options := sourcetest.Options(t, "w:x@"+pool.Address())
		options.NoExtranonceSubscribe = true
		stratum, err := protocol.New(options, sdk.Info{Family: sdk.Header}, new(sourcetest.Log).Env())
		if err != nil {
			t.Fatal(err)
		}
		pools = append(pools, failover.Pool{Options: options, Source: stratum})
	}
	sink := make(jobs, 16)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := failover.New(failover.Config{}, pools).Run(t.Context(), sink); err != nil {
			t.Error(err)
		}
	})
	next := func(want string) source.Job {
		t.Helper()
		job := sourcetest.Await(t, "job "+want, sink)
		if job.ID != want {
			t.Fatalf("got job %q, want %q", job.ID, want)
		}
		return job
	}

	peer := serve(primary, "first", true)
	next("first")
	peer.Send(`{"method":"mining.notify","params":["too","short"]}`)
	next("")
	peer = serve(backup, "fallback", true)
	fallback := next("fallback")

	serve(primary, "no login", false)
	serve(primary, "back", true)
	next("back")

	verdict := make(chan source.Verdict, 1)
	go func() { verdict <- fallback.Template.Submit(t.Context(), 0, sdk.Solution{}) }()
	peer.Answer("mining.submit", `"result":true`)
	if got := sourcetest.Await(t, "the verdict", verdict); got.Outcome != source.Accepted {
		t.Errorf("the last share for the fallback is %v", got)
	}
}
