package ethash

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/adit-miner/adit/sdk"
)

const (
	// itemBytes is the unit of the cache and of building a dataset. A search reads rows of two items.
	itemBytes = 64
	rowBytes  = 128

	// blocksPerSeed is the number of blocks for each Keccak round of the seed, on every network.
	blocksPerSeed = 30_000
	// lastEpoch bounds what a pool can make us search for and allocate. Its dataset has 17 GiB.
	lastEpoch = 2048
	// lookAheadBlocks is how near the next epoch must be to be worth its memory: some hours.
	lookAheadBlocks = 1000
)

// network is a schedule of epochs.
type network struct {
	// doubledFrom is the seed index from which an epoch spans two seeds, as ECIP-1099 has it.
	doubledFrom uint64
}

var (
	ethereum = network{doubledFrom: math.MaxUint64}
	classic  = network{doubledFrom: 11_700_000 / blocksPerSeed}
	mordor   = network{doubledFrom: 2_520_000 / blocksPerSeed}
)

// epoch says all that a cache and a dataset depend on. The number alone does not: Ethereum
// Classic passes through some numbers twice.
type epoch struct {
	number uint64
	// seedIndex counts the Keccak rounds that make the seed.
	seedIndex uint64
	// tiny epochs are for the known answer and for tests. See [TinySetup].
	tiny bool
}

// TinySetup selects the nth of a series of epochs whose datasets have about half a megabyte.
// Its seed is one byte long, so no pool can ask for it.
func TinySetup(n uint8) sdk.Setup { return sdk.Setup{Seed: []byte{n}} }

var seeds = sync.OnceValue(func() [][32]byte {
	seeds := make([][32]byte, 2*lastEpoch+1)
	for i := 1; i < len(seeds); i++ {
		seeds[i] = keccak256(seeds[i-1][:])
	}
	return seeds
})

// epochOf finds the epoch of some work. A seed outranks a height, which pools report loosely.
func (n network) epochOf(setup sdk.Setup) (epoch, error) {
	byHeight := n.epochAt(setup.Height / blocksPerSeed)
	switch {
	case byHeight.number > lastEpoch:
		return epoch{}, sdk.Invalidf("height %d is past epoch %d, the last that is supported", setup.Height, lastEpoch)
	case len(setup.Seed) == 0:
		return byHeight, nil
	case len(setup.Seed) == 1:
		return epoch{number: uint64(setup.Seed[0]), seedIndex: uint64(setup.Seed[0]), tiny: true}, nil
	case len(setup.Seed) != 32:
		return epoch{}, sdk.Invalidf("a seed has 32 bytes, not %d", len(setup.Seed))
	}
	index := slices.Index(seeds(), [32]byte(setup.Seed))
	bySeed := n.epochAt(uint64(index))
	switch {
	case index < 0 || bySeed.number > lastEpoch:
		return epoch{}, sdk.Invalidf("unknown seed %x: no epoch up to %d has it", setup.Seed, lastEpoch)
	case bySeed.seedIndex != uint64(index):
		return epoch{}, sdk.Invalidf("no etchash epoch has seed %x, but ethash epoch %d does: is this an ethash pool?", setup.Seed, index)
	}
	return bySeed, nil
}

// epochAt returns the epoch that holds block seedIndex × blocksPerSeed.
func (n network) epochAt(seedIndex uint64) epoch {
	if seedIndex >= n.doubledFrom {
		return epoch{number: seedIndex / 2, seedIndex: seedIndex &^ 1}
	}
	return epoch{number: seedIndex, seedIndex: seedIndex}
}

// upcoming returns the epoch after e, and whether it may be near enough to prepare for. Without
// a height that fits the seed, it may start with any block.
func (n network) upcoming(e epoch, setup sdk.Setup) (next epoch, near bool) {
	if e.tiny {
		next = epoch{number: e.number + 1, seedIndex: e.seedIndex + 1, tiny: true}
	} else if next = n.epochAt(e.seedIndex + 1); next == e {
		next = n.epochAt(e.seedIndex + 2)
	}
	far := setup.HasHeight && setup.Height/blocksPerSeed >= e.seedIndex &&
		setup.Height+lookAheadBlocks < next.seedIndex*blocksPerSeed
	return next, !far && next.number <= lastEpoch
}

func (e epoch) seed() [32]byte { return seeds()[e.seedIndex] }

func (e epoch) cacheItems() uint32 {
	if e.tiny {
		return primeAtMost(1<<10 + e.number<<4)
	}
	return primeAtMost((1<<24 + e.number<<17) / itemBytes)
}

func (e epoch) datasetRows() uint32 {
	if e.tiny {
		return primeAtMost(1<<12 + e.number<<6)
	}
	return primeAtMost((1<<30 + e.number<<23) / rowBytes)
}

func (e epoch) cacheBytes() uint64 { return uint64(e.cacheItems()) * itemBytes }

func (e epoch) datasetBytes() uint64 { return uint64(e.datasetRows()) * rowBytes }

func (e epoch) String() string {
	if e.tiny {
		return fmt.Sprintf("self-test epoch %d", e.number)
	}
	return fmt.Sprintf("epoch %d", e.number)
}

func primeAtMost(n uint64) uint32 {
	// ProbablyPrime is exact below 2^64.
	for !new(big.Int).SetUint64(n).ProbablyPrime(0) {
		n--
	}
	return uint32(n)
}
