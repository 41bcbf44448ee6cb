package source

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// Dialect is the protocol that a URL's scheme asks for.
type Dialect int

// The dialects.
const (
	// Stratum is whichever Stratum the algorithm's family speaks.
	Stratum Dialect = iota
	// EthProxy is ethminer's stratum1.
	EthProxy
	// EthereumStratum is EthereumStratum/1.0.0, ethminer's stratum2.
	EthereumStratum
	// Node is JSON-RPC over HTTP: getblocktemplate or getwork, by family.
	Node
)

// URL is where a pool or node is. It holds no login.
type URL struct {
	Dialect Dialect
	TLS     bool
	Host    string
	Port    uint16
	// Path is empty or starts with a slash. A node's is as typed; a pool's is unescaped.
	Path string
	// ExtranonceSubscribe is set by the suffix #xnsub.
	ExtranonceSubscribe bool
}

// Address returns the host and port in the form that is dialled.
func (u URL) Address() string { return net.JoinHostPort(u.Host, strconv.Itoa(int(u.Port))) }

// String returns the canonical scheme and the address. It leaves out the path, which can hold an
// access key or a pool's stand-in for a password.
func (u URL) String() string {
	names := [...][2]string{
		Stratum:         {"stratum+tcp", "stratum+tls"},
		EthProxy:        {"stratum1+tcp", "stratum1+tls"},
		EthereumStratum: {"stratum2+tcp", "stratum2+tls"},
		Node:            {"http", "https"},
	}[u.Dialect]
	if u.TLS {
		return names[1] + "://" + u.Address()
	}
	return names[0] + "://" + u.Address()
}

var (
	// wholeSchemes are the schemes that are not a dialect, a plus sign and a transport.
	wholeSchemes = map[string]URL{
		"tcp": {}, "stratum": {},
		"stratums": {TLS: true}, "stratumss": {TLS: true}, "ssl": {TLS: true}, "tls": {TLS: true},
		"http": {Dialect: Node}, "getwork": {Dialect: Node}, "stratum+http": {Dialect: Node},
		"https": {Dialect: Node, TLS: true},
	}
	dialects = map[string]Dialect{
		"stratum":  Stratum,
		"stratum1": EthProxy, "ethproxy": EthProxy,
		"stratum2": EthereumStratum, "ethstratum": EthereumStratum, "nicehash": EthereumStratum,
	}
	transportHasTLS = map[string]bool{"tcp": false, "ssl": true, "tls": true, "tls12": true, "tcps": true}

	proxyPrefix  = regexp.MustCompile(`^(?i)(socks\w*):(?://)?([^|]+)\|`)
	schemePrefix = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+]*)://`)
	hostName     = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*\.?$`)
)

// ParseURL reads a pool as operators write it:
//
//	[socks5:PROXY:PORT|][SCHEME://][USER[:PASSWORD]@]HOST:PORT[/PATH][#xnsub]
//
// It fills in URL, and User, Password and Proxy where the text has them. Its errors never quote
// the text, which may hold a password.
func ParseURL(text string) (Options, error) {
	var options Options
	text = strings.TrimSpace(text)
	if match := proxyPrefix.FindStringSubmatch(text); match != nil {
		options.Proxy = match[1] + "://" + match[2]
		text = text[len(match[0]):]
	}
	if match := schemePrefix.FindStringSubmatch(text); match != nil {
		var err error
		if options.URL, err = parseScheme(strings.ToLower(match[1])); err != nil {
			return Options{}, err
		}
		text = text[len(match[0]):]
	}
	text, options.URL.ExtranonceSubscribe = strings.CutSuffix(text, "#xnsub")

	login, err := options.URL.locate(text)
	if err != nil {
		return Options{}, err
	}
	if options.User, options.Password, err = SplitLogin(login); err != nil {
		return Options{}, fmt.Errorf("the pool URL %w", err)
	}
	if options.URL.Dialect != Node {
		// A pool's path joins the login, so a stray one could send the earnings astray.
		if path := options.URL.Path; path != "" && (login == "" || strings.HasPrefix(path, "/#")) {
			return Options{}, errors.New("after its port, a pool URL takes only #xnsub, or the rest of a login as in WALLET@HOST:PORT/RIG")
		}
		if options.URL.Path, err = url.PathUnescape(options.URL.Path); err != nil {
			return Options{}, fmt.Errorf("the pool URL %w", errStrayPercent)
		}
	}
	return options, nil
}

var errStrayPercent = errors.New("has a % that starts no escape: write it as %25")

// SplitLogin reads the USER[:PASSWORD] of a URL. Its error is the rest of a sentence.
func SplitLogin(login string) (user, password string, err error) {
	user, password, _ = strings.Cut(login, ":")
	user, userErr := url.PathUnescape(user)
	password, passwordErr := url.PathUnescape(password)
	if userErr != nil || passwordErr != nil {
		return "", "", errStrayPercent
	}
	return user, password, nil
}

func parseScheme(scheme string) (URL, error) {
	if u, known := wholeSchemes[scheme]; known {
		return u, nil
	}
	name, transport, _ := strings.Cut(scheme, "+")
	if name == "stratum3" {
		return URL{}, errors.New("stratum3 (EthereumStratum/2.0.0) is not supported: use stratum+tcp or stratum+tls, which detect the dialect")
	}
	dialect, knownDialect := dialects[name]
	hasTLS, knownTransport := transportHasTLS[transport]
	if !knownDialect || !knownTransport {
		return URL{}, fmt.Errorf("unknown pool URL scheme %q: use stratum+tcp, stratum+tls, http or https", scheme)
	}
	return URL{Dialect: dialect, TLS: hasTLS}, nil
}

// locate fills in the host, port and path, and returns the login that precedes them.
func (u *URL) locate(text string) (login string, err error) {
	found := readings(text, 0)
	if u.Dialect == Node {
		port := uint16(80)
		if u.TLS {
			port = 443
		}
		found = append(found, readings(text, port)...)
	}
	switch len(found) {
	case 0:
		return "", errors.New("the pool URL needs a HOST:PORT with a port from 1 to 65535, as in stratum+tcp://pool.example:3333")
	case 1:
		u.Host, u.Port, u.Path = found[0].host, found[0].port, found[0].path
		return found[0].login, nil
	default:
		return "", errors.New("more than one part of the pool URL could be its host: in the login and the path, write @ as %40 and / as %2F")
	}
}

// reading is one way to split LOGIN@HOST:PORT/PATH.
type reading struct {
	login, host string
	port        uint16
	path        string
}

// readings tries the host at the start and after every @, since logins and paths hold e-mail
// addresses, and a guess could send the login to a stranger. A defaultPort of 0 demands a port.
func readings(text string, defaultPort uint16) []reading {
	var found []reading
	for start := range len(text) {
		if start > 0 && text[start-1] != '@' {
			continue
		}
		address, path, _ := strings.Cut(text[start:], "/")
		if defaultPort != 0 {
			address += ":" + strconv.Itoa(int(defaultPort))
		}
		if path != "" {
			path = "/" + path
		}
		if host, port, ok := SplitAddress(address); ok {
			found = append(found, reading{text[:max(start-1, 0)], host, port, path})
		}
	}
	return found
}

// SplitAddress reads HOST:PORT, where the host is a name or an IP address and the port is not 0.
func SplitAddress(address string) (host string, port uint16, ok bool) {
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, false
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || number == 0 {
		return "", 0, false
	}
	if _, err := netip.ParseAddr(host); err != nil && !hostName.MatchString(host) {
		return "", 0, false
	}
	return host, uint16(number), true
}
