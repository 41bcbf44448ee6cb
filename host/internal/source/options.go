package source

import (
	"cmp"
	"strings"
	"time"
)

// DefaultTimeout outlasts the two minutes or so that a slow pool leaves between jobs.
const DefaultTimeout = 3 * time.Minute

// Options is all that the operator says about one pool or node. The zero value of each field but
// URL is its default. Equal Options mean the same connection.
type Options struct {
	URL URL
	// User and Password go out verbatim. For a node they are its RPC login.
	User, Password string
	// Worker names the rig, for an operator who does not put it in User.
	Worker string

	// Proxy is a SOCKS5 server, as [socks5://][USER:PASSWORD@]HOST:PORT.
	Proxy string
	// Fingerprint is the SHA-256 of the only TLS certificate to accept, in hexadecimal.
	Fingerprint string
	// SkipVerify accepts any TLS certificate, unless there is a Fingerprint.
	SkipVerify bool
	// AllowRedirect lets client.reconnect name another host.
	AllowRedirect bool
	// Timeout is how long a pool may be silent. It defaults to DefaultTimeout.
	Timeout time.Duration
	// Dump logs every message, with the password masked.
	Dump bool

	// NoExtranonceSubscribe leaves out mining.extranonce.subscribe, unless the URL asks for it.
	NoExtranonceSubscribe bool
	// StrictDifficulty holds back shares that miss the latest difficulty, for a pool that
	// applies a raise to the jobs it has already sent.
	StrictDifficulty bool
	// DifficultyFactor divides the pool's difficulty, on top of the algorithm's own multiplier.
	DifficultyFactor float64

	// PollInterval is the time between requests for work to a node that cannot push it.
	PollInterval time.Duration
	// ReportHashrate tells the pool the rig's speed, in the dialects that can.
	ReportHashrate bool

	// PayoutAddress is paid by blocks that are mined by getblocktemplate.
	PayoutAddress string
	// BlockDir keeps found blocks that the node has not answered. It defaults to a folder
	// among the user's configuration.
	BlockDir string
}

// String returns the pool's address, so that printing Options gives away no password.
func (o Options) String() string { return o.URL.String() }

// Login returns the name to log in to a pool with: the user, then the worker after a dot unless
// the user already ends in it, then the URL's path, in which some pools expect settings.
// A node's is the user alone, as its path may be an access key.
func (o Options) Login() string {
	if o.URL.Dialect == Node {
		return o.User
	}
	login := o.User
	if suffix := "." + o.Worker; o.Worker != "" && !strings.HasSuffix(login, suffix) {
		login += suffix
	}
	return login + o.URL.Path
}

// SilenceLimit returns Timeout or its default.
func (o Options) SilenceLimit() time.Duration { return cmp.Or(o.Timeout, DefaultTimeout) }
