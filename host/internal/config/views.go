package config

import (
	"errors"
	"net"
	"regexp"
	"strconv"
	"strings"
)

// API holds the address of each listener, which is empty if that is off.
type API struct {
	HTTP, Claymore, Ccminer, Cgminer string
	Token                            string
}

var monitoring = Section{"Monitoring (a bare port is on loopback)", func(f *Flags, o *Options) {
	f.VarP(Parsed(&o.API.HTTP, apiAddress), "api-bind", "b", "serve the web page, /api/v1/status, /metrics and /healthz on `HOST:PORT`")
	f.Var(Parsed(&o.API.Token, apiToken), "api-token", "let requests with this `TOKEN` pause, resume and switch pools; ADIT_API_TOKEN keeps it out of the process list")
	f.Var(Parsed(&o.API.Claymore, apiAddress), "api-claymore", "answer Claymore's and ethminer's monitors on `HOST:PORT`, usually 3333")
	f.Var(Parsed(&o.API.Ccminer, apiAddress), "api-ccminer", "answer ccminer's monitors on `HOST:PORT`, usually 4068")
	f.Var(Parsed(&o.API.Cgminer, apiAddress), "api-cgminer", "answer cgminer's monitors on `HOST:PORT`, usually 4028")
	f.Alias("api-bind", "api-port", "apiport", "api-bind-http")
}}

// Plain is --plain.
var Plain = Section{TitleOutput, func(f *Flags, o *Options) {
	f.BoolVar(&o.Plain, "plain", false, "print log lines in a terminal too, and no live view")
	f.Alias("plain", "text-only", "no-tui")
}}

// ListenAddress reads HOST:PORT, or a bare port on loopback.
func ListenAddress(text string) (string, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = "127.0.0.1", text
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", errors.New("want HOST:PORT or a port from 0 to 65535")
	}
	return net.JoinHostPort(host, port), nil
}

// readOnlyPort is how ethminer and Claymore ask for what adit does anyway.
var readOnlyPort = regexp.MustCompile(`(^|:)-(\d+)$`)

// apiAddress also takes a URL, and the bare 0 with which other miners turn their API off.
func apiAddress(text string) (string, error) {
	if text == "" || text == "0" || strings.EqualFold(text, "off") {
		return "", nil
	}
	text = strings.TrimSuffix(strings.TrimPrefix(text, "http://"), "/")
	return ListenAddress(readOnlyPort.ReplaceAllString(text, "$1$2"))
}

// goodToken is too long to guess by asking, and fits in a header as it is.
var goodToken = regexp.MustCompile(`^([!-~]{12,256})?$`)

func apiToken(text string) (string, error) {
	if !goodToken.MatchString(text) {
		return "", errors.New("want 12 to 256 ASCII characters without spaces; 'openssl rand -hex 16' makes a token")
	}
	return text, nil
}
