package sdk

import (
	"bytes"
	"encoding/hex"
)

// Work is a range of nonces to search.
type Work struct {
	// Data is laid out as the algorithm's [Family] says. A nonce within it is ignored.
	Data   []byte
	Start  uint64
	Count  uint64
	Target Target
	Setup  Setup
}

// Contains reports whether the nonce lies in the range.
func (w Work) Contains(nonce uint64) bool { return nonce >= w.Start && nonce-w.Start < w.Count }

// Slice returns the count nonces that lie offset nonces into the range.
func (w Work) Slice(offset, count uint64) Work {
	w.Start += offset
	w.Count = count
	return w
}

// Setup names the slow preparation that work needs, such as a dataset. Header work has none.
type Setup struct {
	// Seed identifies the preparation. If it is empty, the plugin derives it from Height.
	Seed []byte
	// Height is the block's, if HasHeight says that the source gave one.
	Height    uint64
	HasHeight bool
}

// Equal reports whether both seed and height are the same.
func (s Setup) Equal(other Setup) bool {
	return bytes.Equal(s.Seed, other.Seed) && s.Height == other.Height && s.HasHeight == other.HasHeight
}

// Digest is a hash as its function yields it, never reversed.
type Digest [32]byte

// String returns the digest in hexadecimal.
func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// Output is the result of hashing one input.
type Output struct {
	Digest Digest
	// Extra is whatever else a share must carry, such as ethash's mix digest.
	Extra []byte
}

// Equal reports whether both the digest and the extra bytes are the same.
func (o Output) Equal(other Output) bool {
	return o.Digest == other.Digest && bytes.Equal(o.Extra, other.Extra)
}

// Solution is a nonce whose digest meets the target.
type Solution struct {
	Nonce uint64
	Output
}

// MustHex decodes a hexadecimal constant, such as a known answer, and panics if it is malformed.
func MustHex(digits string) []byte {
	decoded, err := hex.DecodeString(digits)
	if err != nil {
		panic(err)
	}
	return decoded
}
