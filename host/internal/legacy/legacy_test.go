package legacy

import (
	"encoding/json"
	"io"
	"net"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/host/internal/state/statetest"
)

// dial starts a server, and connects to it.
func dial(t *testing.T, protocol Protocol, snapshot func() state.Snapshot) *net.TCPConn {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = Server{protocol, "1.2", snapshot}.Serve(t.Context(), listener) })
	t.Cleanup(serving.Wait)
	conn, err := net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.SetDeadline(time.Now().Add(sourcetest.Patience))
	t.Cleanup(func() { conn.Close() })
	return conn
}

func exchange(t *testing.T, conn net.Conn, request string) string {
	t.Helper()
	_, _ = io.WriteString(conn, request)
	reply, err := io.ReadAll(conn)
	if err != nil {
		t.Fatalf("%q: %v", request, err)
	}
	return string(reply)
}

const (
	stat1 = `"adit-1.2","48","30500;54;2","30500;0;0","0;0;0","off;off;off","60;70;0;0;0;0","two.example:4444","1;3;0;0"`
	stat2 = stat1 + `,"54;0;0","2;0;0","1;0;0","0;0;0","0;0;0","0;0;0","10;65;-1","25;25;25","122"`

	cgminerStatus = "When=1800000000,Code=11,Msg=Summary,Description=adit 1.2|"
)

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		protocol Protocol
		request  string
		// want is the reply, with … for any text.
		want string
	}{
		{Claymore, `{"id":0,"jsonrpc":"2.0","method":"miner_getstat1"}`, `{"id":0,"jsonrpc":"2.0","result":[` + stat1 + "],\"error\":null}\n"},
		{Claymore, `{"id":"a","method":"miner_getstat2","psw":"x"}` + "\r\n", `{"id":"a","jsonrpc":"2.0","result":[` + stat2 + "],\"error\":null}\n"},
		{Claymore, `{"id":1,"method":"miner_reboot"}`, `{"id":1,"jsonrpc":"2.0","error":{"code":-32601,…` + "\n"},
		{Claymore, "GET / HTTP/1.1\r\n\r\n", `{"id":null,"jsonrpc":"2.0","error":{"code":-32700,…` + "\n"},

		{Ccminer, "summary", "NAME=adit;VER=1.2;API=1.9;ALGO=etchash;GPUS=3;KHS=30500.00;SOLV=0;ACC=54;REJ=2;ACCMN=1.113;DIFF=0;NETKHS=0;POOLS=2;WAIT=0;UPTIME=2910;TS=1800000000|\x00"},
		{Ccminer, "threads|\r\n", "GPU=0;BUS=10;CARD=First Card;TEMP=60.0;POWER=122000;FAN=70;…;KHS=30500.00;KHW=250.00000;…;HWF=1;I=0;THR=0|" +
			"GPU=1;BUS=65;CARD=<img src x id markup>\"a b c,d e\\[2J \uFFFD;TEMP=0;…|GPU=2;…|\x00"},
		{Ccminer, "quit\n", "\x00"},
		{Ccminer, "unended", "\x00"},
		{Ccminer, "GET /summary HTTP/1.1\r\n\r\n", "\x00"},
		{Ccminer, strings.Repeat("x", maxRequestBytes), "\x00"},

		{Cgminer, "summary", "STATUS=S," + cgminerStatus + "SUMMARY,Elapsed=2910,MHS av=30.250000,MHS 5s=30.500000,…KHS 15s=30500.000,Accepted=54,Rejected=2,Hardware Errors=1,…|\x00"},
		{Cgminer, "devs|0", "…Msg=3 GPU(s),…|GPU=0,Enabled=Y,Status=Alive,Temperature=60.00,Fan Percent=70,…|GPU=1,Enabled=Y,Status=Initialising,…Last Share Time=0,…|\x00"},
		{Cgminer, "pools+summary\n", "CMD=pools|STATUS=S,…|POOL=0,URL=stratum+tcp://one.example:3333,Status=Dead,…User=wallet.rig,…|CMD=summary|…|\x00"},
		{Cgminer, "switchpool|1", "STATUS=E,…Code=14,…|\x00"},
		{Cgminer, "GET /+summary+ HTTP/1.1\r\n\r\n", "STATUS=E,When=1800000000,Code=14,Msg=Invalid command,Description=adit 1.2|\x00"},
		{Cgminer, `{"command":"pools","parameter":""}`, `{"STATUS":[{"STATUS":"S","When":1800000000,"Code":7,…}],"POOLS":[{"POOL":0,…"Stratum Active":true,…}],"id":1}` + "\x00"},
		{Cgminer, `{"command":"summary+devs"}`, `{"summary":[{"STATUS":[…"SUMMARY":[{"Elapsed":2910,…}],"devs":[{"STATUS":[…"DEVS":[{"GPU":0,…"id":1}],"id":1}` + "\x00"},
		{Cgminer, `{"command":"quit"}`, `{"STATUS":[{"STATUS":"E",…"Code":14,…}],"id":1}` + "\x00"},
		{Cgminer, `{"command":]`, `{"STATUS":[{"STATUS":"E",…"Code":23,…}],"id":1}` + "\x00"},
	} {
		got := exchange(t, dial(t, c.protocol, statetest.Rig), c.request)
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(c.want), "…", ".*") + "$"
		if !regexp.MustCompile(pattern).MatchString(got) || strings.Contains(got, statetest.Password) {
			t.Errorf("%.50q:\n got %q\nwant %q", c.request, got, c.want)
		}
	}
}

func TestFraming(t *testing.T) {
	for request, protocol := range map[string]Protocol{
		`{"id":0,"method":"miner_getstat1"}`: Claymore, "summary": Ccminer, "devs": Cgminer, `{"command":"summary"}`: Cgminer,
	} {
		for end := range len(request) + 1 {
			if complete := protocol.isComplete([]byte(request[:end])); complete != (end == len(request)) {
				t.Errorf("%q is complete: %v", request[:end], complete)
			}
		}
		want := exchange(t, dial(t, protocol, statetest.Rig), request)
		for _, ending := range []string{"", "\n", "\r\n", "\x00"} {
			conn := dial(t, protocol, statetest.Rig)
			_, _ = io.WriteString(conn, request)
			_, _ = io.WriteString(conn, ending)
			_ = conn.CloseWrite()
			if got := exchange(t, conn, ""); got != want {
				t.Errorf("%q, then %q and a half-close: got %q", request, ending, got)
			}
		}
	}
}

func TestJSONBeforeAnyWork(t *testing.T) {
	fresh := func() state.Snapshot { return state.Snapshot{Devices: []state.Device{{}}, Pools: []state.Pool{{}}} }
	reply, ended := strings.CutSuffix(exchange(t, dial(t, Cgminer, fresh), `{"command":"summary+devs+pools+version"}`), "\x00")
	stats := exchange(t, dial(t, Claymore, fresh), `{"method":"miner_getstat2"}`)
	if !ended || !json.Valid([]byte(reply)) || !json.Valid([]byte(stats)) || strings.Contains(stats, "NaN") {
		t.Errorf("got %q and %q", reply, stats)
	}
}

func TestCgminerTextIsEscaped(t *testing.T) {
	snapshot := statetest.Rig()
	snapshot.Pools[0].User = `a,b=c|d\`
	if got := exchange(t, dial(t, Cgminer, func() state.Snapshot { return snapshot }), "pools"); !strings.Contains(got, `,User=a\,b\=c\|d\\,`) {
		t.Errorf("got %q", got)
	}
}
