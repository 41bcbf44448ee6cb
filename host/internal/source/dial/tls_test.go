//go:debug x509usefallbackroots=1

package dial_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/dial"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

var (
	authorityKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	poolKey      = ed25519.NewKeyFromSeed([]byte(strings.Repeat("p", ed25519.SeedSize)))
	// authority stands in for the system's roots.
	authority = func() *x509.Certificate {
		template := &x509.Certificate{Subject: pkix.Name{CommonName: "authority"}, IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().Add(time.Hour)}
		certificate := must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, template, authorityKey.Public(), authorityKey))))
		roots := x509.NewCertPool()
		roots.AddCert(certificate)
		x509.SetFallbackRoots(roots)
		return certificate
	}()
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// issue returns a certificate that is good for 127.0.0.1, unless it is changed.
func issue(change func(*x509.Certificate)) []byte {
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "pool"}, IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	change(template)
	if template.IsCA {
		return must(x509.CreateCertificate(rand.Reader, template, template, poolKey.Public(), poolKey))
	}
	return must(x509.CreateCertificate(rand.Reader, template, authority, poolKey.Public(), authorityKey))
}

// asVersion1 strips a certificate of its version and extensions, which crypto/x509 always writes.
func asVersion1(der []byte) []byte {
	var certificate struct {
		Fields    []asn1.RawValue
		Algorithm asn1.RawValue
		Signature asn1.BitString
	}
	must(asn1.Unmarshal(der, &certificate))
	certificate.Fields = certificate.Fields[1:7]
	certificate.Signature.Bytes = ed25519.Sign(authorityKey, must(asn1.Marshal(certificate.Fields)))
	return must(asn1.Marshal(certificate))
}

// serveTLS starts an HTTPS server, which does as well as a pool for a handshake.
func serveTLS(t *testing.T, certificate []byte) source.Options {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = new(sourcetest.Log).Env().Log.StandardLogger(nil)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: poolKey}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return sourcetest.Options(t, server.URL)
}

func connect(t *testing.T, options source.Options) error {
	dialer, err := dial.New(options)
	if err != nil {
		return err
	}
	conn, err := dialer.Dial(t.Context(), options.URL.Address())
	if err == nil {
		conn.Close()
	}
	return err
}

func TestAGoodCertificateNeedsNoPin(t *testing.T) {
	options := serveTLS(t, issue(func(*x509.Certificate) {}))
	if err := connect(t, options); err != nil {
		t.Error(err)
	}
	options.Fingerprint = strings.Repeat("00", sha256.Size)
	sourcetest.WantError(t, connect(t, options), "not the pinned")
}

func TestABadCertificateNeedsItsPin(t *testing.T) {
	for name, certificate := range map[string][]byte{
		"version 1":    asVersion1(issue(func(*x509.Certificate) {})),
		"self-signed":  issue(func(c *x509.Certificate) { c.IsCA, c.BasicConstraintsValid = true, true }),
		"only by name": issue(func(c *x509.Certificate) { c.IPAddresses, c.DNSNames = nil, []string{"pool.example"} }),
		"expired":      issue(func(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Hour) }),
	} {
		t.Run(name, func(t *testing.T) {
			options := serveTLS(t, certificate)
			sum := sha256.Sum256(certificate)
			sourcetest.WantError(t, connect(t, options), fmt.Sprintf("--tls-fingerprint %x", sum))

			asOpenSSLPrints := "sha256 Fingerprint=" + strings.ReplaceAll(fmt.Sprintf("% X\n", sum), " ", ":")
			for _, options.Fingerprint = range []string{fmt.Sprintf("%x", sum), asOpenSSLPrints} {
				if err := connect(t, options); err != nil {
					t.Errorf("pinned as %q: %v", options.Fingerprint, err)
				}
			}

			options.Fingerprint, options.SkipVerify = "", true
			if err := connect(t, options); err != nil {
				t.Errorf("unverified: %v", err)
			}
			options.Fingerprint = strings.Repeat("00", sha256.Size)
			sourcetest.WantError(t, connect(t, options), fmt.Sprintf("is %x, not the pinned", sum))
		})
	}
}

func TestHTTPSKeepsTheSameRules(t *testing.T) {
	certificate := issue(func(c *x509.Certificate) { c.IPAddresses = nil })
	options := serveTLS(t, certificate)
	get := func() error {
		response, err := (&http.Client{Transport: must(dial.New(options)).Transport()}).Get(options.String())
		if err == nil {
			response.Body.Close()
		}
		return err
	}
	sourcetest.WantError(t, get(), "--tls-fingerprint")
	options.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(certificate))
	if err := get(); err != nil {
		t.Error(err)
	}
}

func TestTLSToAPlainPortFails(t *testing.T) {
	pool := sourcetest.Listen(t)
	options := sourcetest.Options(t, "stratum+tls://"+pool.Address())
	result := make(chan error, 1)
	go func() { result <- connect(t, options) }()
	peer := pool.Accept()
	peer.Send(`{"id":null,"error":"malformed request"}`)
	_, _ = io.Copy(io.Discard, peer) // Until the miner hangs up.
	sourcetest.WantError(t, sourcetest.Await(t, "the handshake", result), "TLS handshake")
}

func TestUnusableOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]source.Options{
		"64 hexadecimal digits": {URL: source.URL{TLS: true}, Fingerprint: "abcd"},
		"needs a TLS URL":       {Fingerprint: strings.Repeat("00", sha256.Size)},
		"http proxies":          {Proxy: "http://u:hunter2@proxy.example:8080"},
		"needs a HOST:PORT":     {Proxy: "u:hunter2@proxy.example"},
		"%25":                   {Proxy: "u:hunter2%@proxy.example:1080"},
	} {
		_, err := dial.New(options)
		sourcetest.WantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the error gives away the password: %v", err)
		}
	}
}
