// Package layout is the memory that Pluck's vector code shares with the Go that drives it.
package layout

// The shape of the hash.
const (
	// MemorySize is the bytes that one hash works in.
	MemorySize = 128 << 10
	// FirstRound is the offset i of the first round. Each round adds 32.
	FirstRound = 64
	// Rounds leaves the last 32 bytes unwritten.
	Rounds = (MemorySize - 32 - FirstRound) / 32
)

// Lane is the memory of one hash.
type Lane struct {
	// Zeros are what the first rounds XOR in. Their size also keeps the lanes' newest bytes in
	// different sets of the cache.
	Zeros  [256]byte
	Memory [MemorySize]byte
}
