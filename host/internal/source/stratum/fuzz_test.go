package stratum

import (
	"bytes"
	"net"
	"strings"
	"testing"
	"unicode"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/sdk"
)

// recording is a connection that reads a fixed text and discards what is written.
type recording struct {
	net.Conn
	text *bytes.Reader
}

func (r recording) Read(p []byte) (int, error)  { return r.text.Read(p) }
func (r recording) Write(p []byte) (int, error) { return len(p), nil }
func (r recording) Close() error                { return nil }

// FuzzPool feeds a whole connection's worth of bytes to a session.
func FuzzPool(f *testing.F) {
	var lines strings.Builder
	for _, entry := range sourcetest.Transcript(f, "testdata/stratum-v1-cpuminer-to-foundation.jsonl")[:6] {
		if entry.Dir == "s2c" {
			lines.WriteString(entry.Line + "\n")
		}
	}
	session := lines.String()
	for _, last := range []string{
		`{"method":"mining.set_extranonce","params":["aa",0]}`,
		`{"method":"mining.set_difficulty","params":["1e-9"]}`,
		`{"method":"client.reconnect","params":["pool.invalid","1",2]}`,
		`{"id":"a","method":"client.show_message","params":["hello"]}`,
		`{"id":null,"error":{"code":-1,"message":"hello"}}`,
	} {
		f.Add([]byte(session + last + "\n" + session))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		pool, err := New(sourcetest.Options(t, "w:hunter2@pool.invalid:1"), sdk.Info{}, source.Env{Log: hclog.NewNullLogger()})
		if err != nil {
			t.Fatal(err)
		}
		s := pool.newSession(func(job source.Job) {
			space, ok := job.Template.Space(0)
			err := sdk.Header.CheckWork(sdk.Work{Data: space.Data, Start: space.Start, Count: space.Count})
			if !ok || err != nil || job.Target == (sdk.Target{}) || !(job.Difficulty > 0) || strings.ContainsFunc(job.ID, unicode.IsControl) {
				t.Errorf("delivered %+v with %+v (%v)", job, space, err)
			}
		})
		s.conn = pool.link.Attach(t.Context(), recording{text: bytes.NewReader(text)}, "pool.invalid:1", s.handle, nil)
		if err := s.run(t.Context()); err == nil || len(err.Error()) > 1000 || strings.ContainsFunc(err.Error(), unicode.IsControl) {
			t.Errorf("ended with %q", err)
		}
	})
}
