package dial_test

import (
	"io"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

// The bytes are those of RFC 1928 and, for the login, RFC 1929.
const (
	offerLogin, chooseLogin = "\x05\x02\x00\x02", "\x05\x02"
	login                   = "\x01\x02me\x0912#/?p@ss"
	loginOK, loginRefused   = "\x01\x00", "\x01\x01"
	connectByName           = "\x05\x01\x00\x03\x0cpool.invalid\x0d\x05"
	connected               = "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"
)

// throughProxy dials a name that cannot resolve, while the proxy expects and answers in turn.
func throughProxy(t *testing.T, script ...string) error {
	proxy := sourcetest.Listen(t)
	options := sourcetest.Options(t, "pool.invalid:3333")
	options.Proxy = "me:12#/?p@s%73@" + proxy.Address()
	result := make(chan error, 1)
	go func() { result <- connect(t, options) }()
	peer := proxy.Accept()
	for ; len(script) > 0; script = script[2:] {
		got := make([]byte, len(script[0]))
		if _, err := io.ReadFull(peer, got); err != nil || string(got) != script[0] {
			t.Fatalf("the proxy got %q (%v), want %q", got, err, script[0])
		}
		must(io.WriteString(peer, script[1]))
	}
	return sourcetest.Await(t, "the connection", result)
}

func TestTheProxyGetsTheLoginAndTheName(t *testing.T) {
	if err := throughProxy(t, offerLogin, chooseLogin, login, loginOK, connectByName, connected); err != nil {
		t.Error(err)
	}
}

func TestARefusedProxyLoginIsReported(t *testing.T) {
	sourcetest.WantError(t, throughProxy(t, offerLogin, chooseLogin, login, loginRefused), "authentication failed")
}
