package stratum_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

// These tests cover package link, through the dialect that uses all of it.

func TestThePoolsRequestsAreAnswered(t *testing.T) {
	f := start(t, unscaled, source.Options{}).logIn()
	f.Notify("mining.unheard_of", "[]")
	for method, want := range map[string]string{
		"client.get_version":  `"adit/test" null`,
		"mining.ping":         `"pong" null`,
		"client.show_message": `true null`,
		"client.get_stats":    `null [-32601,"Method not found",null]`,
	} {
		f.Send(fmt.Sprintf(`{"id":"p1","method":%q,"params":["back\u001b[2J\nsoon"]}`, method))
		reply := f.Expect("")
		if got := fmt.Sprintf("%s %s", reply.Result, reply.Error); got != want || string(reply.ID) != `"p1"` {
			t.Errorf("%s is answered by %s under id %s, want %s", method, got, reply.ID, want)
		}
	}
	f.log.Want(t, "back[2J soon")
}

func TestAPoolCannotFloodTheLog(t *testing.T) {
	f := start(t, unscaled, source.Options{}).logIn()
	const sent = 2000
	for range sent / 2 {
		f.Notify("client.show_message", `["hello"]`)
		f.Notify("mining.set_difficulty", "[-1]")
	}
	f.Send(`{"id":1,"method":"mining.ping"}`)
	f.Expect("")
	if lines := strings.Count(f.log.String(), "\n"); lines < 2 || lines > sent/4 {
		t.Errorf("%d messages made %d lines", sent, lines)
	}
}

func (f *fixture) wantRedirect(address string, wait time.Duration) {
	f.t.Helper()
	want := source.RedirectError{Address: address, Wait: wait}
	if got, ok := errors.AsType[*source.RedirectError](f.Err()); !ok || *got != want {
		f.t.Fatalf("got %#v, want %#v", f.Err(), want)
	}
}

func TestARedirectWithinTheHostHoldsForOneConnection(t *testing.T) {
	other := sourcetest.Listen(t)
	for params, wait := range map[string]time.Duration{
		`["127.0.0.1",PORT,0]`:    0,
		`["127.0.0.1","PORT"]`:    0,
		`["",PORT,"3"]`:           3 * time.Second,
		`[null,PORT,1e18]`:        5 * time.Minute,
		`["127.0.0.1",PORT,-100]`: 0,
	} {
		f := start(t, unscaled, source.Options{}).logIn()
		f.Notify("client.reconnect", strings.Replace(params, "PORT", fmt.Sprint(other.Port()), 1))
		f.wantRedirect(other.Address(), wait)

		f.connect(other).logIn().Notify("client.reconnect", "[]")
		f.wantRedirect(other.Address(), 0)

		f.connect(other).Close()
		_ = f.Err()
		f.connect(f.pool).logIn()
	}
}

func TestARedirectToAnotherHostNeedsConsent(t *testing.T) {
	f := start(t, unscaled, source.Options{}).logIn()
	f.Notify("client.reconnect", `["pool.invalid",3333]`)
	f.job("still mining", true)
	f.log.Want(t, "pool.invalid:3333 is another host; --allow-redirect")

	f = start(t, unscaled, source.Options{AllowRedirect: true}).logIn()
	for _, malformed := range []string{`["a b",1]`, `["",65536]`, `["",1.5]`, `["","port"]`, `[7]`, `{}`} {
		f.Notify("client.reconnect", malformed)
	}
	f.Notify("client.reconnect", `["pool.invalid",3333]`)
	f.wantRedirect("pool.invalid:3333", 0)
}

// asksForExtranonce logs in, and reports whether the source then subscribes to extranonces.
func (f *fixture) asksForExtranonce() bool {
	f.t.Helper()
	f.Answer("mining.subscribe", subscription)
	f.Answer("mining.authorize", yes)
	f.Send(`{"id":"ping","method":"mining.ping"}`)
	return f.Next().Method == "mining.extranonce.subscribe"
}

func TestExtranonceSubscription(t *testing.T) {
	for name, test := range map[string]struct {
		options            source.Options
		first, afterHangUp bool
	}{
		"default":    {source.Options{}, true, false},
		"turned off": {source.Options{NoExtranonceSubscribe: true}, false, false},
		"#xnsub":     {source.Options{URL: source.URL{ExtranonceSubscribe: true}}, true, true},
	} {
		f := start(t, unscaled, test.options)
		first := f.asksForExtranonce()
		f.Close()
		_ = f.Err()
		if second := f.connect(f.pool).asksForExtranonce(); first != test.first || second != test.afterHangUp {
			t.Errorf("%s: asked at first: %t, and after a hang-up: %t", name, first, second)
		}
	}
}

func TestASilentPoolIsLeft(t *testing.T) {
	f := start(t, unscaled, source.Options{Timeout: 50 * time.Millisecond})
	sourcetest.WantError(t, f.Err(), "silent for 50ms")
}

func TestTheDumpShowsBothDirectionsButNoPassword(t *testing.T) {
	f := start(t, unscaled, source.Options{Dump: true, Password: "hunter2"}).logIn()
	f.job("A", true)
	if dump := f.log.String(); !strings.Contains(dump, "mining.authorize") || !strings.Contains(dump, "mining.notify") || strings.Contains(dump, "hunter2") {
		t.Errorf("the dump is %s", dump)
	}
}
