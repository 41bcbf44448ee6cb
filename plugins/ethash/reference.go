package ethash

import (
	"encoding/binary"
	"slices"

	"golang.org/x/crypto/sha3"

	"github.com/adit-miner/adit/sdk"
)

const (
	// itemParents is the number of cache items behind a dataset item.
	itemParents = 256
	// hashAccesses is the number of dataset rows behind a hash.
	hashAccesses = 64
	fnvPrime     = 0x01000193
)

// cache is the part of an epoch from which any item of its dataset can be computed.
type cache []byte

func (c cache) items() uint32 { return uint32(len(c) / itemBytes) }

func (c cache) item(index uint32) *[itemBytes]byte {
	return (*[itemBytes]byte)(c[int(index)*itemBytes:])
}

// datasetItem computes one item of the dataset.
func (c cache) datasetItem(index uint32) [itemBytes]byte {
	mix := *c.item(index % c.items())
	binary.LittleEndian.PutUint32(mix[:], word(mix[:], 0)^index)
	mix = keccak512(mix[:])
	walk(mix[:], index, itemParents, c.items(), func(parent uint32) []byte { return c.item(parent)[:] })
	return keccak512(mix[:])
}

// datasetRow computes one row of the dataset.
func (c cache) datasetRow(index uint32) []byte {
	low, high := c.datasetItem(2*index), c.datasetItem(2*index+1)
	return slices.Concat(low[:], high[:])
}

// hashimoto is the proof of work over a dataset of so many rows. Extra is the mix digest.
func hashimoto(header []byte, nonce uint64, rows uint32, row func(index uint32) []byte) sdk.Output {
	seed := keccak512(binary.LittleEndian.AppendUint64(slices.Clip(header), nonce))
	mix := slices.Concat(seed[:], seed[:])
	walk(mix, word(seed[:], 0), hashAccesses, rows, row)
	return finish(seed[:], mix)
}

func finish(seed, mix []byte) sdk.Output {
	var mixDigest []byte
	for i := 0; i < len(mix)/4; i += 4 {
		folded := fold(word(mix, i), word(mix, i+1), word(mix, i+2), word(mix, i+3))
		mixDigest = binary.LittleEndian.AppendUint32(mixDigest, folded)
	}
	return sdk.Output{Digest: keccak256(slices.Concat(seed, mixDigest)), Extra: mixDigest}
}

// walk is the loop of both the dataset and the proof of work: at each step a word of the mix
// picks an entry of a table, which is folded into the mix.
func walk(mix []byte, salt, steps, entries uint32, entry func(index uint32) []byte) {
	for step := range steps {
		foldInto(mix, entry(pick(mix, salt, step, entries)))
	}
}

func pick(mix []byte, salt, step, entries uint32) uint32 {
	return fnv(salt^step, word(mix, int(step)%(len(mix)/4))) % entries
}

func foldInto(mix, entry []byte) {
	for i := range len(mix) / 4 {
		binary.LittleEndian.PutUint32(mix[4*i:], fnv(word(mix, i), word(entry, i)))
	}
}

func fnv(a, b uint32) uint32 { return a*fnvPrime ^ b }

func fold(a, b, c, d uint32) uint32 { return fnv(fnv(fnv(a, b), c), d) }

func word(data []byte, index int) uint32 { return binary.LittleEndian.Uint32(data[4*index:]) }

func keccak256(data []byte) (digest [32]byte) {
	hash := sha3.NewLegacyKeccak256()
	hash.Write(data)
	hash.Sum(digest[:0])
	return digest
}

func keccak512(data []byte) (digest [64]byte) {
	hash := sha3.NewLegacyKeccak512()
	hash.Write(data)
	hash.Sum(digest[:0])
	return digest
}
