package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/adit-miner/adit/host/internal/source"
)

// maxPools is far more than any rig has, each pool being a connection to keep.
const maxPools = 100

var errTooManyPools = fmt.Errorf("more than %d pools", maxPools)

// key tells settings apart. Each parameter is one of its own.
func (s setting) key() string {
	if s.name == "param" {
		return s.name + " " + parameterKey(s.value)
	}
	return s.name
}

func (s setting) isLogin() bool { return s.name == "user" || s.name == "pass" }

func has(settings []setting, key string) bool {
	return slices.ContainsFunc(settings, func(s setting) bool { return s.key() == key })
}

// positionalLayer sorts a command line's settings among its pools, as their scopes say.
func (r *reader) positionalLayer(settings []setting) (layer, error) {
	uses := map[string]int{}
	for _, s := range settings {
		uses[s.key()]++
	}
	var l layer
	for _, s := range settings {
		scope, current := r.known.scopes[s.name], len(l.pools)-1
		switch {
		case s.name == "url":
			l.pools = append(l.pools, []setting{s})
		case current < 0, scope == general, scope == shared && (uses[s.key()] == 1 || uses["url"] == 1):
			l.common = append(l.common, s)
		case current == 0 && uses["url"] > 1 && has(l.common, s.key()):
			return l, s.blame(errors.New("given both before and after the first pool; put each pool's flags after its -o"))
		default:
			l.pools[current] = append(l.pools[current], s)
		}
	}
	if len(l.pools) > maxPools {
		return l, errTooManyPools
	}
	for i := 1; i < len(l.pools); i++ {
		given := l.pools[i]
		for _, s := range l.pools[i-1] {
			if r.known.scopes[s.name] == shared && !has(given, s.key()) {
				l.pools[i] = append(l.pools[i], s)
			}
		}
	}
	// A whole login before the first pool is that pool's, so that a later pool with a login of
	// its own is not sent the password.
	if len(l.pools) > 0 && has(l.common, "user") {
		leading := slices.DeleteFunc(slices.Clone(l.common), func(s setting) bool { return !s.isLogin() })
		l.pools[0], l.common = slices.Insert(l.pools[0], 1, leading...), slices.DeleteFunc(l.common, setting.isLogin)
	}
	return l, l.settleLogins()
}

// keyedLayer is the layer of a file or of the environment, where order means nothing: a URL among
// the settings is the first pool, and the other settings are every pool's defaults.
func keyedLayer(settings []setting, pools [][]setting) (layer, error) {
	var l layer
	for _, s := range settings {
		if s.name == "url" {
			l.pools = append(l.pools, []setting{s})
		} else {
			l.common = append(l.common, s)
		}
	}
	if l.pools = append(l.pools, pools...); len(l.pools) > maxPools {
		return l, errTooManyPools
	}
	return l, l.settleLogins()
}

// settleLogins spells out what the URLs hold, and hands a pool without a login the previous
// pool's. A node's login is for its RPC, so nothing passes between a node and a pool.
func (l *layer) settleLogins() error {
	previous := map[bool][]setting{}
	for i, pool := range l.pools {
		url := pool[0]
		parsed, err := source.ParseURL(url.value)
		if err != nil {
			return url.blame(err)
		}
		given := func(name, value string) []setting {
			if value == "" {
				return nil
			}
			return []setting{url.as(name, value)}
		}
		logins := slices.Concat(given("user", parsed.User), given("pass", parsed.Password))
		isNode := parsed.URL.Dialect == source.Node
		if !has(slices.Concat(logins, pool, l.common), "user") {
			logins = slices.Concat(previous[isNode], logins)
		}
		var others []setting
		for _, s := range pool[1:] {
			if s.isLogin() {
				logins = append(logins, s)
			} else {
				others = append(others, s)
			}
		}
		previous[isNode] = logins
		l.pools[i] = slices.Concat(pool[:1], logins, others, given("proxy", parsed.Proxy))
	}
	return nil
}

func parseURL(text string) (source.URL, error) {
	parsed, err := source.ParseURL(text)
	return parsed.URL, err
}

// complete folds lolMiner's ways of amending a URL into it, and checks that nothing is missing.
func (p *Pool) complete() error {
	url := &p.Source.URL
	if p.tls == "false" && url.TLS {
		return errors.New("the URL asks for TLS, but --tls is off")
	}
	url.TLS = url.TLS || p.tls == "true"
	if p.dialect != "" {
		dialect := map[string]source.Dialect{"ethv1": source.EthereumStratum, "ethproxy": source.EthProxy}[p.dialect]
		if url.Dialect != source.Stratum && url.Dialect != dialect {
			return fmt.Errorf("the URL's scheme contradicts --ethstratum %s", p.dialect)
		}
		url.Dialect = dialect
	}
	switch {
	case p.Algorithm == "":
		return errors.New("no algorithm: give one with -a; 'adit plugin list' shows them")
	case strings.ContainsAny(p.Source.User+p.Source.Worker+p.Source.Password, "\r\n"):
		return errors.New("the login or the password has a line break in it, as a script with Windows line ends would add")
	case p.Source.User == "" && url.Dialect != source.Node:
		return errors.New("no login: give one with -u after the pool's -o")
	}
	return nil
}
