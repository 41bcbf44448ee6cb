package catalog

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"aead.dev/minisign"

	"github.com/adit-miner/adit/sdk"
)

// SHA256Proof takes a digest in hexadecimal, alone or as the line that sha256sum prints.
func SHA256Proof(text string) (Proof, error) {
	digits, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	want, err := hex.DecodeString(strings.TrimPrefix(digits, "sha256:"))
	if err != nil || len(want) != sha256.Size {
		return nil, sdk.Invalidf("want %d hexadecimal digits", 2*sha256.Size)
	}
	return func(content []byte) error {
		if got := sha256.Sum256(content); !bytes.Equal(got[:], want) {
			return fmt.Errorf("its SHA-256 is %x, not %x", got, want)
		}
		return nil
	}, nil
}

// MinisignProof takes a public key, or the name of its file, and the name of the signature's file.
func MinisignProof(keyOrFile, signatureFile string) (Proof, error) {
	var key minisign.PublicKey
	if key.UnmarshalText([]byte(strings.TrimSpace(keyOrFile))) != nil {
		var err error
		if key, err = minisign.PublicKeyFromFile(keyOrFile); errors.Is(err, fs.ErrNotExist) {
			return nil, sdk.Invalidf("%.80q is neither a minisign public key nor a file", keyOrFile)
		} else if err != nil {
			return nil, sdk.Invalidf("%s holds no minisign public key: %w", keyOrFile, err)
		}
	}
	return func(content []byte) error {
		signature, err := os.ReadFile(signatureFile)
		if err != nil {
			return fmt.Errorf("reading its signature: %w", err)
		}
		if !minisign.Verify(key, content, signature) {
			return fmt.Errorf("%s is not a signature of it by the key %016X", signatureFile, key.ID())
		}
		return nil
	}, nil
}
