package scrypt

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"

	"github.com/adit-miner/adit/plugins/scrypt/internal/layout"
	"github.com/adit-miner/adit/sdk"
)

// pbkdf2 is the PBKDF2-HMAC-SHA-256 on either side of ROMix, for one vector of headers.
type pbkdf2 struct {
	vectorCode
	*pbkdf2Memory
}

// pbkdf2Memory holds a vector for each big-endian word.
type pbkdf2Memory struct {
	// inner and outer are HMAC's states after the key, and salted is inner after the header's start.
	inner, outer, salted, state sha256State
	block                       [16 * layout.MaxLanes]uint32
}

type sha256State [8 * layout.MaxLanes]uint32

var sha256IV = [8]uint32{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}

// expand sets the key, and derives ROMix's input with the header as the salt.
func (p pbkdf2) expand(header *[sdk.HeaderSize]byte, first uint32, x []uint32) {
	p.setKey(header, first)
	p.putBytes(header[:sha256.BlockSize])
	p.compress(&p.salted, &p.inner)
	for i := range 4 {
		p.putHeaderEnd(header, first)
		swapBytes(x[8*i*p.lanes:], p.derive(&p.salted, sdk.HeaderSize, uint32(i+1)))
	}
}

// finish derives the digests with ROMix's output as the salt, as vectors of little-endian words.
func (p pbkdf2) finish(x []uint32) []uint32 {
	for half := range 2 {
		swapBytes(p.block[:], x[16*half*p.lanes:][:16*p.lanes])
		p.compress(&p.inner, &p.inner)
	}
	digests := p.derive(&p.inner, rowSize, 1)
	swapBytes(digests, digests)
	return digests
}

// setKey hashes the header, which is too long to be HMAC's key as it is.
func (p pbkdf2) setKey(header *[sdk.HeaderSize]byte, first uint32) {
	p.reset(&p.state)
	p.putBytes(header[:sha256.BlockSize])
	p.compress(&p.state, &p.state)
	p.putHeaderEnd(header, first)
	p.pad(sdk.HeaderSize)
	p.compress(&p.state, &p.state)
	p.absorbKey(&p.inner, 0x36363636)
	p.absorbKey(&p.outer, 0x5c5c5c5c)
}

func (p pbkdf2) absorbKey(state *sha256State, pad uint32) {
	setAll(p.block[:], pad)
	for i, word := range p.state[:8*p.lanes] {
		p.block[i] ^= word
	}
	p.reset(state)
	p.compress(state, state)
}

// derive returns PBKDF2's numbered output. The state has absorbed the whole blocks of the salt,
// and p.block holds the rest.
func (p pbkdf2) derive(state *sha256State, saltSize int, number uint32) []uint32 {
	setAll(p.word(saltSize%sha256.BlockSize/4), number)
	p.pad(sha256.BlockSize + saltSize + 4)
	p.sha256Block(&p.block[0], &state[0], &p.block[0])
	p.pad(sha256.BlockSize + sha256.Size)
	p.compress(&p.state, &p.outer)
	return p.state[:8*p.lanes]
}

func (p pbkdf2) compress(result, state *sha256State) {
	p.sha256Block(&result[0], &state[0], &p.block[0])
}

func (p pbkdf2) reset(state *sha256State) {
	for i, word := range sha256IV {
		setAll(state[i*p.lanes:][:p.lanes], word)
	}
}

func (p pbkdf2) word(i int) []uint32 { return p.block[i*p.lanes:][:p.lanes] }

// putBytes starts the block with the same bytes in every lane.
func (p pbkdf2) putBytes(data []byte) {
	for i := range len(data) / 4 {
		setAll(p.word(i), binary.BigEndian.Uint32(data[4*i:]))
	}
}

// putHeaderEnd starts the block with what follows the header's first block.
func (p pbkdf2) putHeaderEnd(header *[sdk.HeaderSize]byte, first uint32) {
	p.putBytes(header[sha256.BlockSize:sdk.NonceOffset])
	nonces := p.word((sdk.NonceOffset - sha256.BlockSize) / 4)
	for lane := range nonces {
		nonces[lane] = bits.ReverseBytes32(first + uint32(lane))
	}
}

// pad ends the last block of a message of some bytes.
func (p pbkdf2) pad(size int) {
	end := size % sha256.BlockSize / 4
	clear(p.block[end*p.lanes:])
	setAll(p.word(end), 0x80000000)
	setAll(p.word(15), uint32(8*size))
}

func swapBytes(to, from []uint32) {
	for i, word := range from {
		to[i] = bits.ReverseBytes32(word)
	}
}

func setAll(words []uint32, value uint32) {
	for i := range words {
		words[i] = value
	}
}
