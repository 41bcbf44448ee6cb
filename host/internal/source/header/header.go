// Package header assembles the 80-byte block headers of the header family.
package header

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/sdk"
)

// Hash is a hash in the byte order of the header, the reverse of how nodes print it.
type Hash = [32]byte

// SHA256d applies SHA-256 twice.
func SHA256d(data []byte) Hash {
	once := sha256.Sum256(data)
	return sha256.Sum256(once[:])
}

// Template is all of a header but the extranonce in its coinbase and the nonce.
type Template struct {
	Version, Time, Bits uint32
	Previous            Hash
	// The coinbase, without witness data, is the prefix, the extranonce and the suffix.
	CoinbasePrefix, CoinbaseSuffix []byte
	// Branch is the merkle path from the coinbase to the root.
	Branch []Hash
}

// Coinbase returns the coinbase for a whole extranonce: in Stratum, both of its parts.
func (t Template) Coinbase(extranonce []byte) []byte {
	return slices.Concat(t.CoinbasePrefix, extranonce, t.CoinbaseSuffix)
}

// Header returns the header for a whole extranonce, with a nonce of 0.
func (t Template) Header(coinbaseHash sdk.CoinbaseHash, extranonce []byte) []byte {
	leaf := SHA256d
	if coinbaseHash == sdk.SHA256 {
		leaf = sha256.Sum256
	}
	root := leaf(t.Coinbase(extranonce))
	for _, sibling := range t.Branch {
		root = parent(root, sibling)
	}
	header := make([]byte, 0, sdk.HeaderSize)
	header = binary.LittleEndian.AppendUint32(header, t.Version)
	header = append(header, t.Previous[:]...)
	header = append(header, root[:]...)
	header = binary.LittleEndian.AppendUint32(header, t.Time)
	header = binary.LittleEndian.AppendUint32(header, t.Bits)
	return header[:sdk.HeaderSize]
}

// Space returns every nonce of the header for a whole extranonce.
func (t Template) Space(coinbaseHash sdk.CoinbaseHash, extranonce []byte) source.Space {
	return source.Space{Data: t.Header(coinbaseHash, extranonce), Count: sdk.Header.LastNonce() + 1}
}

// MerkleBranch returns the path from the coinbase to the root, given the ids of the block's other
// transactions.
func MerkleBranch(ids []Hash) []Hash {
	var branch []Hash
	// Each level lacks its first node, which depends on the coinbase.
	for level := ids; len(level) > 0; {
		branch = append(branch, level[0])
		var above []Hash
		for pair := range slices.Chunk(level[1:], 2) {
			above = append(above, parent(pair[0], pair[len(pair)-1])) // An odd one pairs with itself.
		}
		level = above
	}
	return branch
}

func parent(left, right Hash) Hash { return SHA256d(append(left[:], right[:]...)) }
