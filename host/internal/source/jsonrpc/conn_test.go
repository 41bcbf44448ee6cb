package jsonrpc_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

// wire is a serving Conn and the other end of its pipe.
type wire struct {
	t       *testing.T
	conn    *jsonrpc.Conn
	peer    net.Conn
	lines   *bufio.Scanner
	handled chan jsonrpc.Message
	ended   chan error
}

// onWire runs the test in simulated time.
func onWire(t *testing.T, config jsonrpc.Config, test func(*testing.T, *wire)) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		w := &wire{t: t, peer: theirs, lines: bufio.NewScanner(theirs), handled: make(chan jsonrpc.Message, 16), ended: make(chan error, 1)}
		config.Handle = func(_ *jsonrpc.Conn, message jsonrpc.Message) error {
			w.handled <- message
			return nil
		}
		w.conn = jsonrpc.NewConn(t.Context(), ours, config)
		go func() { w.ended <- w.conn.Serve() }()
		test(t, w)
	})
}

func (w *wire) send(line string) { _, _ = io.WriteString(w.peer, line+"\n") }

// submit starts a share, and returns once the peer has read it.
func (w *wire) submit(params ...any) <-chan source.Verdict {
	verdict := make(chan source.Verdict, 1)
	go func() { verdict <- w.conn.Submit(w.t.Context(), jsonrpc.Request{Method: "submit", Params: params}) }()
	w.lines.Scan()
	return verdict
}

func (w *wire) wantOpen() {
	w.t.Helper()
	synctest.Wait()
	if len(w.ended) > 0 {
		w.t.Fatalf("the connection ended: %v", <-w.ended)
	}
}

func TestEveryShapeOfAnswer(t *testing.T) {
	for members, want := range map[string]string{
		`"result":true,"error":null`:  "accepted ",
		`"result":true,"error":false`: "accepted ",
		`"result":true`:               "accepted ",

		`"result":null,"error":[21,"x",null]`:                         "stale x",
		`"result":null,"error":["21","Stale share."]`:                 "stale Stale share.",
		`"error":{"code":-1,"message":"Job not found"}`:               "stale Job not found",
		`"result":null,"error":[22,"duplicate share"]`:                "rejected duplicate share",
		`"result":false,"error":[20,"Not supported.",null]`:           "rejected Not supported.",
		`"result":null,"error":{"code":-1,"message":"Invalid login"}`: "rejected Invalid login",
		`"error":"low \u001b[2Jdifficulty"`:                           "rejected low [2Jdifficulty",
		`"result":false,"error":null`:                                 "rejected no reason given",
		`"error":true`:                                                "rejected no reason given",
		`"error":[]`:                                                  "rejected no reason given",
		`"result":"true"`:                                             "rejected no reason given",
		`"result":null,"error":null`:                                  "rejected no reason given",
	} {
		onWire(t, jsonrpc.Config{}, func(t *testing.T, w *wire) {
			verdict := w.submit()
			w.send(`{"id":1,` + members + `}`)
			if got := <-verdict; fmt.Sprint(got.Outcome, " ", got.Reason) != want {
				t.Errorf("%s: got %v, want %s", members, got, want)
			}
		})
	}
}

func TestRepliesAreMatchedByID(t *testing.T) {
	pushed := func(m jsonrpc.Message) bool { return string(m.Result) == `"work"` }
	onWire(t, jsonrpc.Config{Pushed: pushed}, func(t *testing.T, w *wire) {
		first, second := w.submit(), w.submit()
		w.send(`{"id":1,"method":"a request with the same id"}`)
		w.send(`{"id":1,"result":"work"}`)
		w.send(`{"id":9,"result":true}`)
		w.send("\r\n" + `{"id":"2","result":true}` + "\r")
		w.send(`{"id":1,"result":false}`)
		w.send(`{"id":1,"result":true}`)
		synctest.Wait()
		if first, second := <-first, <-second; first.Outcome != source.Rejected || second.Outcome != source.Accepted || len(w.handled) != 4 {
			t.Errorf("got %v and %v, and %d other messages", first, second, len(w.handled))
		}
	})
}

func TestASlowReplyIsAwaitedButSilenceEndsTheConnection(t *testing.T) {
	onWire(t, jsonrpc.Config{}, func(t *testing.T, w *wire) {
		verdict := w.submit()
		time.Sleep(5 * time.Second)
		w.send(`{"id":1,"result":true}`)
		if got := <-verdict; got.Outcome != source.Accepted {
			t.Errorf("the slow reply gives %v", got)
		}

		verdict = w.submit()
		w.send(`{"method":"still here"}`)
		if got := <-verdict; got.Outcome != source.Stale {
			t.Errorf("the missing reply gives %v", got)
		}
		w.wantOpen()

		<-w.submit()
		if err := <-w.ended; !errors.Is(err, jsonrpc.ErrNoReply) {
			t.Errorf("got %v", err)
		}
	})
}

func TestSilenceIsCountedFromTheLastMessage(t *testing.T) {
	onWire(t, jsonrpc.Config{Silence: time.Minute}, func(t *testing.T, w *wire) {
		for range 3 {
			time.Sleep(59 * time.Second)
			w.send(`{"method":"job"}`)
		}
		w.wantOpen()
		time.Sleep(59 * time.Second)
		w.send("") // A blank line is no sign of life.
		time.Sleep(2 * time.Second)
		if len(w.ended) == 0 {
			t.Fatal("still open")
		}
		sourcetest.WantError(t, <-w.ended, "silent for 1m")
	})
}

func TestAPeerThatStopsReadingIsDropped(t *testing.T) {
	onWire(t, jsonrpc.Config{}, func(t *testing.T, w *wire) {
		sourcetest.WantError(t, w.conn.Notify("job"), "stopped reading")
	})
}

func TestAShareInFlightIsStaleWhenThePeerHangsUp(t *testing.T) {
	onWire(t, jsonrpc.Config{}, func(t *testing.T, w *wire) {
		answered, unanswered := w.submit(), w.submit()
		w.send(`{"id":1,"error":"banned"}`)
		w.peer.Close()
		if answered, unanswered := <-answered, <-unanswered; answered.Reason != "banned" || unanswered.Outcome != source.Stale {
			t.Errorf("got %v and %v", answered, unanswered)
		}
	})
}

func TestTheLineLimit(t *testing.T) {
	onWire(t, jsonrpc.Config{}, func(t *testing.T, w *wire) {
		longest := `{"method":"a"` + strings.Repeat(" ", jsonrpc.MaxLine-len(`{"method":"a"}`)) + `}`
		w.send(longest)
		w.wantOpen()
		w.send(" " + longest)
		sourcetest.WantError(t, <-w.ended, "longer than the limit of 1 MiB")
	})
}

func TestThePasswordStaysOutOfTheDumpAndThePeersTexts(t *testing.T) {
	for _, password := range []string{"hunter2", `hunter"2&\`, "Z"} {
		var log sourcetest.Log
		onWire(t, jsonrpc.Config{Password: password, Dump: log.Env().Log}, func(t *testing.T, w *wire) {
			verdict := w.submit("alice", password)
			if !strings.Contains(w.lines.Text(), fmt.Sprintf("%q", password)) {
				t.Errorf("the peer got %s", w.lines.Text())
			}
			if len(password) > 1 {
				w.send(fmt.Sprintf(`{"id":1,"error":%q}`, "wrong password "+password))
				if got := <-verdict; got.Reason != "wrong password ***" {
					t.Errorf("got %v", got)
				}
			}
			if _, dump, _ := strings.Cut(log.String(), "sent"); !strings.Contains(dump, `alice\",\"***`) || strings.Contains(dump, "hunter") {
				t.Errorf("the dump is %s", dump)
			}
		})
	}
}
