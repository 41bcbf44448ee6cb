package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

func TestSchemes(t *testing.T) {
	for canonical, spellings := range map[string]string{
		"stratum+tcp":  "stratum+tcp stratum tcp STRATUM+TCP",
		"stratum+tls":  "stratum+ssl stratum+tls stratum+tls12 stratum+tcps stratums stratumss ssl tls",
		"stratum1+tcp": "stratum1+tcp ethproxy+tcp",
		"stratum1+tls": "stratum1+ssl stratum1+tls ethproxy+ssl",
		"stratum2+tcp": "stratum2+tcp ethstratum+tcp nicehash+tcp",
		"stratum2+tls": "stratum2+ssl stratum2+tls ethstratum+ssl",
		"http":         "http getwork stratum+http",
		"https":        "https",
	} {
		for scheme := range strings.FieldsSeq(spellings) {
			if got := sourcetest.Options(t, scheme+"://pool.example:3333").String(); got != canonical+"://pool.example:3333" {
				t.Errorf("%s is read as %s, want %s", scheme, got, canonical)
			}
		}
	}
}

func TestParseURL(t *testing.T) {
	for _, test := range []struct{ text, address, login, password, proxy string }{
		{text: " pool.example:3333/\r\n", address: "pool.example:3333"},
		{text: "[::1]:3333", address: "[::1]:3333"},
		{text: "stratum+tcp://pool.example:3333/#xnsub", address: "pool.example:3333"},
		{text: "pool.example:3333#xnsub", address: "pool.example:3333"},
		{text: "stratum1+tcp://WALLET.rig@pool.example:4444", address: "pool.example:4444", login: "WALLET.rig"},
		{text: "stratum1+tcp://WALLET@pool.example:9999/rig/me%40example.org", address: "pool.example:9999", login: "WALLET/rig/me@example.org"},
		{text: "WALLET@127.0.0.1:9999/rig/me@example.org", address: "127.0.0.1:9999", login: "WALLET/rig/me@example.org"},
		{text: "WALLET.r#01@127.0.0.1:4444", address: "127.0.0.1:4444", login: "WALLET.r#01"},
		{text: "me@example.org:c=BTC,mc=A/B:p@ss+@pool.example:1", address: "pool.example:1", login: "me@example.org", password: "c=BTC,mc=A/B:p@ss+"},
		{text: "a%3Ab:100%25@pool.example:1", address: "pool.example:1", login: "a:b", password: "100%"},
		{text: "http://u:p@node.example", address: "node.example:80", login: "u", password: "p"},
		{text: "https://[::1]", address: "[::1]:443"},
		{text: "socks5:proxy.example:1080|stratum+tcp://pool.example:1", address: "pool.example:1", proxy: "socks5://proxy.example:1080"},
	} {
		got := sourcetest.Options(t, test.text)
		if got.URL.Address() != test.address || got.Login() != test.login || got.Password != test.password || got.Proxy != test.proxy ||
			got.URL.ExtranonceSubscribe != strings.HasSuffix(test.text, "#xnsub") {
			t.Errorf("%q is read as %#v", test.text, got)
		}
	}
}

func TestBadURLsAreExplainedWithoutThePassword(t *testing.T) {
	for text, want := range map[string]string{
		"":                                        "HOST:PORT",
		"u:hunter2@pool.example":                  "HOST:PORT",
		"u:hunter2@pool.example:0":                "HOST:PORT",
		"u:hunter2@pool.example:65536":            "HOST:PORT",
		"u:hunter2@pool example:1":                "HOST:PORT",
		"http://u:hunter2@node.example:port":      "HOST:PORT",
		"stratum3+tcp://u:hunter2@pool.example:1": "EthereumStratum/2.0.0",
		"stratum+udp://u:hunter2@pool.example:1":  `"stratum+udp"`,
		"pool.example:1/stray":                    "after its port",
		"u:hunter2@pool.example:1/#notls":         "after its port",
		"u:hunter2%@pool.example:1":               "%25",
		"u:1234/hunter2@pool.example:1":           "%2F",
		"http://u:1234/hunter2@node.example":      "%2F",
		"http://u@node.example/me@example.org":    "%40",
	} {
		_, err := source.ParseURL(text)
		sourcetest.WantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the error gives away the password: %v", err)
		}
	}
}

func TestWorkerJoinsTheLoginOnce(t *testing.T) {
	for _, user := range []string{"WALLET", "WALLET.rig"} {
		if got := (source.Options{User: user, Worker: "rig"}).Login(); got != "WALLET.rig" {
			t.Errorf("user %s logs in as %s", user, got)
		}
	}
}

func TestANodesPathIsNoPartOfItsLogin(t *testing.T) {
	options := sourcetest.Options(t, "https://u:p@node.example/access-key")
	if options.Worker = "rig"; options.Login() != "u" || options.URL.Path != "/access-key" {
		t.Errorf("the login is %s, and the path %s", options.Login(), options.URL.Path)
	}
}

func TestPrintable(t *testing.T) {
	if got := source.Printable("a\x1b[2J\r\nb\u202e\u009bé"); got != "a[2J  bé" {
		t.Errorf("got %q", got)
	}
	if got := source.Printable(strings.Repeat("€", 1<<18)); len(got) > 400 {
		t.Errorf("got %d bytes", len(got))
	}
}
