package sdk

import (
	"encoding/binary"
	"math"
	"slices"
)

// Family names a layout of work. Pools speak families, so an algorithm in a known family mines
// on every pool protocol of that family.
type Family string

// The work families.
const (
	// Header work is an 80-byte block header that ends in a 32-bit little-endian nonce.
	Header Family = "header"
	// Ethash work is a 32-byte header hash and a 64-bit nonce, with a seed as its set-up.
	Ethash Family = "ethash"
)

// HeaderSize is the length of the header family's data, and NonceOffset the place of its nonce.
const (
	HeaderSize  = 80
	NonceOffset = 76
)

type layout struct {
	dataSize  int
	lastNonce uint64
	order     ByteOrder
	input     func(data []byte, nonce uint64) []byte
	// nonce reads an input, which has inputSize bytes.
	nonce     func(input []byte) uint64
	inputSize int
}

var layouts = map[Family]layout{
	Header: {
		dataSize: HeaderSize, inputSize: HeaderSize, lastNonce: math.MaxUint32, order: LittleEndian,
		input: func(data []byte, nonce uint64) []byte {
			return binary.LittleEndian.AppendUint32(slices.Clip(data[:NonceOffset]), uint32(nonce))
		},
		nonce: func(input []byte) uint64 { return uint64(binary.LittleEndian.Uint32(input[NonceOffset:])) },
	},
	Ethash: {
		dataSize: 32, inputSize: 40, lastNonce: math.MaxUint64, order: BigEndian,
		input: func(data []byte, nonce uint64) []byte { return binary.BigEndian.AppendUint64(slices.Clip(data), nonce) },
		nonce: func(input []byte) uint64 { return binary.BigEndian.Uint64(input[32:]) },
	},
}

// Validate refuses a family that this version does not know. The other methods need a known one.
func (f Family) Validate() error {
	if _, known := layouts[f]; !known {
		return Invalidf("unknown work family %q (known: %s, %s)", string(f), Header, Ethash)
	}
	return nil
}

// DataSize returns the length of [Work.Data].
func (f Family) DataSize() int { return layouts[f].dataSize }

// LastNonce returns the highest nonce.
func (f Family) LastNonce() uint64 { return layouts[f].lastNonce }

// DigestOrder returns the order in which the family's algorithms usually read a digest.
func (f Family) DigestOrder() ByteOrder { return layouts[f].order }

// Input returns what the reference hashes for a nonce: the header with the nonce in place, or
// the header hash followed by the nonce in big-endian order.
func (f Family) Input(data []byte, nonce uint64) []byte { return layouts[f].input(data, nonce) }

// Split is the inverse of [Family.Input]. It refuses an input of another length.
func (f Family) Split(input []byte) (data []byte, nonce uint64, err error) {
	layout := layouts[f]
	if len(input) != layout.inputSize {
		return nil, 0, Invalidf("an input of the %s family has %d bytes, not %d", f, layout.inputSize, len(input))
	}
	return input[:layout.dataSize], layout.nonce(input), nil
}

// CheckWork refuses work whose data or range does not fit the family.
func (f Family) CheckWork(w Work) error {
	if len(w.Data) != f.DataSize() {
		return Invalidf("%s work has %d bytes of data, not %d", f, f.DataSize(), len(w.Data))
	}
	if last := f.LastNonce(); w.Start > last || w.Count > 0 && w.Count-1 > last-w.Start {
		return Invalidf("%d nonces from %d run past the last nonce, %d", w.Count, w.Start, last)
	}
	return nil
}
