package ethash

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/sdk"
)

const address = "0x2222222222222222222222222222222222222222"

var algorithm = sdk.Info{Family: sdk.Ethash, DigestOrder: sdk.BigEndian}

// recordedIdentity is the one in the transcripts' hash rate reports.
var recordedIdentity = identity(bytes.Repeat([]byte{0xab}, 32))

// rig is a source that runs against a scripted pool.
type rig struct {
	*sourcetest.Pool
	*sourcetest.Running
	source *Pool
	log    *sourcetest.Log
}

// start takes all of a URL that precedes the host.
func start(t *testing.T, url string, adjust ...func(*source.Options)) *rig {
	t.Helper()
	r := &rig{Pool: sourcetest.Listen(t), log: &sourcetest.Log{}}
	options := sourcetest.Options(t, url+r.Address())
	options.Dump = true
	for _, change := range adjust {
		change(&options)
	}
	env := r.log.Env()
	env.Agent = "probe/0"
	var err error
	if r.source, err = NewPool(options, algorithm, env); err != nil {
		t.Fatal(err)
	}
	r.source.identity = recordedIdentity
	r.Running = sourcetest.Run(t, r.source)
	return r
}

func startNode(t *testing.T, url string) *sourcetest.Running {
	t.Helper()
	options := sourcetest.Options(t, url)
	options.PollInterval, options.ReportHashrate = 10*time.Millisecond, true
	node, err := NewNode(options, new(sourcetest.Log).Env())
	if err != nil {
		t.Fatal(err)
	}
	node.identity = recordedIdentity
	return sourcetest.Run(t, node)
}

// submit starts a submission, and returns the function that waits for its verdict.
func submit(t *testing.T, job source.Job, solution sdk.Solution) func() source.Verdict {
	verdicts := make(chan source.Verdict, 1)
	go func() { verdicts <- job.Template.Submit(t.Context(), 0, solution) }()
	return func() source.Verdict { return sourcetest.Await(t, "a verdict", verdicts) }
}

func describe(job source.Job) string {
	space, _ := job.Template.Space(0)
	return fmt.Sprintf("%s: header %x, seed %x, height %d, clean %t", job.ID, space.Data[:4], job.Setup.Seed[:4], job.Setup.Height, job.Clean)
}

func nonces(job source.Job) string {
	space, _ := job.Template.Space(0)
	return fmt.Sprintf("%016x+%x", space.Start, space.Count)
}

// hash returns 32 times the byte, in hexadecimal.
func hash(digits string) string { return strings.Repeat(digits, 32) }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
