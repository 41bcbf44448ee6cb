package counterparts

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

// loopbackOnly keeps a node from looking for, or being found by, anything beyond this machine.
var loopbackOnly = strings.Fields(`-regtest -server -dnsseed=0 -dns=0 -discover=0 -upnp=0 -listenonion=0
	-rpcbind=127.0.0.1 -rpcallowip=127.0.0.1 -rpcuser=u -rpcpassword=p -fallbackfee=0.0001`)

// Regtest activates MWEB at the first of these heights, and demands the height in the coinbase
// from the second.
const mwebHeight, bip34Height = 432, 500

type litecoind struct {
	rpcPort string
	rpc     *jsonrpc.Client
}

// startLitecoind returns a node whose chain is past MWEB's activation and BIP 34's.
func startLitecoind(t *testing.T) litecoind {
	if _, err := exec.LookPath("litecoind"); err != nil {
		t.Skip("install litecoind 0.21 (Debian: apt-get install litecoind)")
	}
	launch := func(flags ...string) {
		start(t, nil, "litecoind", slices.Concat(loopbackOnly, flags, []string{"-datadir=" + t.TempDir(), "-printtoconsole=0"})...)
	}
	ports := sourcetest.FreePorts(t, 4)
	n := litecoind{rpcPort: ports[0]}
	var err error
	if n.rpc, err = jsonrpc.NewClient(sourcetest.Options(t, "http://u:p@127.0.0.1:"+n.rpcPort), new(sourcetest.Log).Env()); err != nil {
		t.Fatal(err)
	}
	hasPeers := func(want int) func() bool {
		return func() bool {
			var peers int
			return n.rpc.Call(t.Context(), &peers, "getconnectioncount") == nil && peers == want
		}
	}
	// A pool makes three calls for each share, as all are blocks here, and dies if the node's queue,
	// of 16 by default, turns one away.
	launch("-rpcport="+n.rpcPort, "-rpcworkqueue=100000", "-connect=0", "-listen=1", "-keypool=1",
		"-bind=127.0.0.1:"+ports[1], "-bind=127.0.0.1:"+ports[2]+"=onion")
	sourcetest.Eventually(t, "the node to start", hasPeers(0))
	// A node gives no template while it has no peer.
	launch("-rpcport="+ports[3], "-listen=0", "-connect=127.0.0.1:"+ports[1], "-disablewallet")

	n.call[any](t, "createwallet", "test")
	// Coins on a bech32 address can only be spent with a witness.
	own := n.call[string](t, "getnewaddress", "", "bech32")
	n.call[any](t, "generatetoaddress", 10, own)
	nobody := n.call[struct{ P2SH string }](t, "decodescript", "51").P2SH
	n.call[any](t, "generatetoaddress", mwebHeight-1-10, nobody)
	n.pegIn(t) // The first MWEB block needs one.
	n.call[any](t, "generatetoaddress", bip34Height-mwebHeight+1, nobody)
	sourcetest.Eventually(t, "the peer to connect", hasPeers(1))
	return n
}

// pegIn sends a coin into MWEB.
func (n litecoind) pegIn(t *testing.T) {
	n.call[string](t, "sendtoaddress", n.call[string](t, "getnewaddress", "", "mweb"), 1)
}

func (n litecoind) call[Result any](t *testing.T, method string, params ...any) (result Result) {
	t.Helper()
	if err := n.rpc.Wait(t.Context(), &result, method, params...); err != nil {
		t.Fatal(err)
	}
	return result
}
