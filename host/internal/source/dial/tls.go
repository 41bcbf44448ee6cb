package dial

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/adit-miner/adit/host/internal/source"
)

// trust decides which certificates to accept: the pinned one if there is a pin, else any if
// skipVerify is set, else those that the system's authorities vouch for.
type trust struct {
	pin        []byte
	skipVerify bool
}

func newTrust(options source.Options) (*trust, error) {
	if options.Fingerprint == "" {
		return &trust{skipVerify: options.SkipVerify}, nil
	}
	// openssl prints "sha256 Fingerprint=AB:CD:...", and browsers separate the bytes by spaces.
	digits := options.Fingerprint[strings.LastIndex(options.Fingerprint, "=")+1:]
	pin, err := hex.DecodeString(strings.NewReplacer(":", "", " ", "").Replace(strings.TrimSpace(digits)))
	if err != nil || len(pin) != sha256.Size {
		return nil, errors.New("a TLS fingerprint is the SHA-256 of the certificate, as 64 hexadecimal digits")
	}
	return &trust{pin: pin}, nil
}

// handshake starts TLS on conn, and closes it on failure.
func (t *trust) handshake(ctx context.Context, conn net.Conn, address string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address) // It has been dialled, so it is well formed.
	secure := tls.Client(conn, &tls.Config{
		ServerName:         host,
		InsecureSkipVerify: t.skipVerify || t.pin != nil,
		VerifyConnection:   t.checkPin,
	})
	err := secure.HandshakeContext(ctx)
	if err == nil {
		return secure, nil
	}
	conn.Close()
	if refused, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil, fmt.Errorf("%w; if the pool confirms that the certificate is its own, use --tls-fingerprint %x",
			err, sha256.Sum256(refused.UnverifiedCertificates[0].Raw))
	}
	return nil, fmt.Errorf("TLS handshake: %w", err)
}

func (t *trust) checkPin(state tls.ConnectionState) error {
	if t.pin == nil {
		return nil
	}
	if seen := sha256.Sum256(state.PeerCertificates[0].Raw); !bytes.Equal(seen[:], t.pin) {
		return fmt.Errorf("the certificate's fingerprint is %x, not the pinned %x", seen, t.pin)
	}
	return nil
}
