// Package sourcetest helps to test sources against scripted pools on loopback.
package sourcetest

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/source"
)

// Patience is how long a test waits for something that must happen, even on a loaded machine.
const Patience = time.Minute

// Await returns the next value, or fails the test if none comes.
func Await[T any](t testing.TB, what string, values <-chan T) T {
	t.Helper()
	select {
	case value := <-values:
		return value
	case <-time.After(Patience):
		t.Fatalf("timed out waiting for %s", what)
		panic("unreachable")
	}
}

// Eventually polls until the condition holds, or fails the test.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

// WantError fails the test unless err has the text in it.
func WantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

// Options parses a URL that must be valid.
func Options(t testing.TB, url string) source.Options {
	t.Helper()
	options, err := source.ParseURL(url)
	if err != nil {
		t.Fatal(err)
	}
	return options
}

// Log collects text from any goroutine.
type Log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

// Env returns an environment that logs everything here.
func (l *Log) Env() source.Env {
	return source.Env{Agent: "adit/test", Log: hclog.New(&hclog.LoggerOptions{Output: l, Level: hclog.Debug})}
}

func (l *Log) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(text)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Want waits until the text has been logged.
func (l *Log) Want(t testing.TB, text string) {
	t.Helper()
	Eventually(t, "the log to say "+text, func() bool { return strings.Contains(l.String(), text) })
}

// Running is one call of Source.Run.
type Running struct {
	t testing.TB
	// Jobs holds those that the test has not taken yet.
	Jobs chan source.Job
	// Stop ends the source's context.
	Stop  context.CancelFunc
	ended chan struct{}
	err   error
}

// Run runs the source until it fails or the test ends.
func Run(t testing.TB, s source.Source) *Running {
	ctx, cancel := context.WithCancel(t.Context())
	r := &Running{t: t, Jobs: make(chan source.Job, 1024), Stop: cancel, ended: make(chan struct{})}
	go func() {
		defer close(r.ended)
		r.err = s.Run(ctx, func(job source.Job) { r.Jobs <- job })
	}()
	t.Cleanup(func() {
		cancel()
		<-r.ended
	})
	return r
}

// Job waits for the next job.
func (r *Running) Job() source.Job {
	r.t.Helper()
	select {
	case job := <-r.Jobs:
		return job
	case <-r.ended:
		if len(r.Jobs) > 0 {
			return <-r.Jobs
		}
		r.t.Fatalf("the source ended without a job: %v", r.err)
	case <-time.After(Patience):
		r.t.Fatal("timed out waiting for a job")
	}
	panic("unreachable")
}

// Err waits for the source to end.
func (r *Running) Err() error {
	r.t.Helper()
	Await(r.t, "the source to end", r.ended)
	return r.err
}

// Entry is one line of a recorded exchange.
type Entry struct {
	// Dir is "c2s" or "s2c" for a message, and empty for a note alone.
	Dir, Line, Note string
	// HTTP is the status of a reply.
	HTTP int
	// Header and Scrypt are what the recorder computed for the next share.
	Header, Scrypt string
}

// Transcript reads a recorded exchange.
func Transcript(t testing.TB, path string) []Entry {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var entries []Entry
	for line := range bytes.Lines(text) {
		var entry Entry
		if err := json.Unmarshal(line, &entry); err != nil {
			t.Fatal(err)
		}
		entries = append(entries, entry)
	}
	return entries
}
