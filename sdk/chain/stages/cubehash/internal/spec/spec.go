// Package spec holds the shape of CubeHash16/32-512, for the reference and the generator.
package spec

const (
	// BlockSize is in bytes.
	BlockSize = 32
	// RoundsPerBlock follow each block.
	RoundsPerBlock = 16
	// OuterRounds come before the first block, and after the last.
	OuterRounds = 10 * RoundsPerBlock
)
