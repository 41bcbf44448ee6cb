package sdk

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/big"
	"slices"
)

// Target is a 256-bit big-endian number. A digest at or below it wins.
type Target [32]byte

// ByteOrder says how a digest is read as a number.
type ByteOrder string

// The byte orders.
const (
	LittleEndian ByteOrder = "little-endian"
	BigEndian    ByteOrder = "big-endian"
)

// Value reads the digest as a number, which is the hardest target that it meets.
func (o ByteOrder) Value(digest Digest) Target {
	if o == LittleEndian {
		slices.Reverse(digest[:])
	}
	return Target(digest)
}

// MetBy reports whether the digest, read in that order, wins.
func (t Target) MetBy(digest Digest, order ByteOrder) bool {
	// The first byte decides for nearly every digest, which spares turning it round.
	next, step := 0, 1
	if order == LittleEndian {
		next, step = len(digest)-1, -1
	}
	for _, limit := range t {
		if digest[next] != limit {
			return digest[next] < limit
		}
		next += step
	}
	return true
}

// TargetFromInt converts a number that is not negative, saturating at 2^256-1.
func TargetFromInt(value *big.Int) Target {
	var t Target
	if value.BitLen() > 8*len(t) {
		return Target(bytes.Repeat([]byte{0xff}, len(t)))
	}
	value.FillBytes(t[:])
	return t
}

// TargetOneIn returns the target that one hash in so many meets. hashes must not be 0.
func TargetOneIn(hashes uint64) Target {
	space := new(big.Int).Lsh(big.NewInt(1), 256)
	return TargetFromInt(space.Div(space, new(big.Int).SetUint64(hashes)))
}

// Int returns the target as a number.
func (t Target) Int() *big.Int { return new(big.Int).SetBytes(t[:]) }

// HashesPerSolution returns the number of hashes that it takes, on average, to meet the target.
func (t Target) HashesPerSolution() float64 {
	var value float64
	for _, b := range t {
		value = value*256 + float64(b)
	}
	return math.Ldexp(1, 256) / (value + 1)
}

// String returns the target as 64 hexadecimal digits.
func (t Target) String() string { return hex.EncodeToString(t[:]) }
