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

// datasetItems fills items with those of the dataset from an index on. Nearly all the time goes on
// waiting for memory, so the items advance side by side, and wait together.
func (c cache) datasetItems(items []byte, first uint32) {
	each := func(advance func(mix []byte, index uint32)) {
		for i := range uint32(len(items) / itemBytes) {
			advance(items[i*itemBytes:][:itemBytes], first+i)
		}
	}
	rehash := func(mix []byte, _ uint32) { *(*[itemBytes]byte)(mix) = keccak512(mix) }
	each(func(mix []byte, index uint32) {
		copy(mix, c.item(index % c.items())[:])
		binary.LittleEndian.PutUint32(mix, word(mix, 0)^index)
	})
	each(rehash)
	for step := range uint32(itemParents) {
		each(func(mix []byte, index uint32) { foldInto(mix, c.item(pick(mix, index, step, c.items()))[:]) })
	}
	each(rehash)
}

// datasetRow computes one row of the dataset.
func (c cache) datasetRow(index uint32) []byte {
	row := make([]byte, rowBytes)
	c.datasetItems(row, 2*index)
	return row
}

// hashimoto is the proof of work over a dataset of so many rows. Extra is the mix digest.
func hashimoto(header []byte, nonce uint64, rows uint32, row func(index uint32) []byte) sdk.Output {
	seed := keccak512(binary.LittleEndian.AppendUint64(slices.Clip(header), nonce))
	mix := slices.Concat(seed[:], seed[:])
	for step := range uint32(hashAccesses) {
		foldInto(mix, row(pick(mix, word(seed[:], 0), step, rows)))
	}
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

// pick and foldInto are a step of both the dataset and the proof of work: a word of the mix picks
// an entry of a table, which is folded into the mix.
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
