// Package dial connects to pools and nodes: directly or through SOCKS5, in plain text or by TLS.
package dial

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/proxy"

	"github.com/adit-miner/adit/host/internal/source"
)

// connectTimeout covers the look-up, the proxy and the TLS handshake together.
const connectTimeout = 15 * time.Second

// Dialer makes connections as one pool's options say. It never falls back to plain text or to a
// direct connection, and takes no proxy from the environment.
type Dialer struct {
	network proxy.ContextDialer
	// trust is nil for plain text.
	trust *trust
}

// New checks the options that concern connecting.
func New(options source.Options) (*Dialer, error) {
	dialer := &Dialer{network: &net.Dialer{}}
	var err error
	if options.Proxy != "" {
		if dialer.network, err = socks5(options.Proxy); err != nil {
			return nil, err
		}
	}
	switch {
	case options.URL.TLS:
		dialer.trust, err = newTrust(options)
	case options.Fingerprint != "":
		err = errors.New("a TLS fingerprint needs a TLS URL, such as stratum+tls:// or https://")
	}
	return dialer, err
}

// Dial connects to HOST:PORT.
func (d *Dialer) Dial(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := d.network.DialContext(ctx, "tcp", address)
	if err != nil || d.trust == nil {
		return conn, err
	}
	return d.trust.handshake(ctx, conn, address)
}

// Transport returns an HTTP transport that connects by Dial.
func (d *Dialer) Transport() *http.Transport {
	dial := func(ctx context.Context, _, address string) (net.Conn, error) { return d.Dial(ctx, address) }
	// Nodes close an idle connection after 30 s, and a request that crosses that close is lost.
	return &http.Transport{DialContext: dial, DialTLSContext: dial, IdleConnTimeout: 15 * time.Second}
}

// proxyParts matches any text. Its host follows the last @, whereas net/url would take the start of
// a login such as user:12#34 for the host.
var proxyParts = regexp.MustCompile(`(?s)^(?:(\w+)://)?(?:(.*)@)?(.*?)/?$`)

// socks5 returns a dialer that hands host names to the proxy unresolved.
func socks5(text string) (proxy.ContextDialer, error) {
	parts := proxyParts.FindStringSubmatch(strings.TrimSpace(text))
	scheme, login, address := strings.ToLower(parts[1]), parts[2], parts[3]
	if scheme != "" && scheme != "socks5" && scheme != "socks5h" {
		return nil, fmt.Errorf("%s proxies are not supported, only socks5", scheme)
	}
	if _, _, ok := source.SplitAddress(address); !ok {
		return nil, errors.New("the proxy needs a HOST:PORT, as in [socks5://][USER:PASSWORD@]HOST:PORT")
	}
	var auth *proxy.Auth
	if login != "" {
		user, password, err := source.SplitLogin(login)
		if err != nil {
			return nil, fmt.Errorf("the proxy's login %w", err)
		}
		auth = &proxy.Auth{User: user, Password: password}
	}
	dialer, err := proxy.SOCKS5("tcp", address, auth, &net.Dialer{})
	if err != nil {
		return nil, err
	}
	return dialer.(proxy.ContextDialer), nil
}
