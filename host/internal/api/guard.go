package api

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// contentPolicy lets the page load only its own files, and makes the browser refuse to parse a
// string as markup.
const contentPolicy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// guard keeps out other sites' pages, which the operator's browser runs with access to loopback.
// Such a page either names its origin, or has pointed its own host name at this machine.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		switch {
		case cameOverLoopback(r) && !s.isThisMachine(r.Host):
			refuse(w, http.StatusForbidden, "on loopback, the Host header must be localhost, a loopback address or this machine's name")
		case !isSameOrigin(r):
			refuse(w, http.StatusForbidden, "requests from another origin are refused")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// cameOverLoopback asks the connection, since a listener on all addresses is on loopback too.
func cameOverLoopback(r *http.Request) bool {
	local, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return isTCP && local.IP.IsLoopback()
}

// isThisMachine ignores the port, which a tunnel changes. A client without a Host is no browser.
func (s *server) isThisMachine(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return host == "" || strings.EqualFold(host, "localhost") || strings.EqualFold(host, s.Host)
}

func isSameOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
}
