package ethash

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/adit-miner/adit/sdk"
)

//go:generate go run -modfile=../../asm.mod ./_asm -out vector_amd64.s -stubs vector_amd64.go

const (
	// walkers is the number of hashes or items in progress on a thread, and so of its reads in flight.
	walkers = 128
	// spongeLanes is the number of Keccak states side by side.
	spongeLanes = 8

	// A rate is the number of 64-bit words that Keccak absorbs at once.
	rate512 = 9
	rate256 = 17

	itemWords = itemBytes / 8
)

// vectorCode is the assembly for one instruction set. All that run it are little-endian.
type vectorCode struct {
	// permute takes the first word of some lanes of a sponges value, and permutes so many.
	permute      func(first *uint64)
	permuteLanes int
	// permuteFew is the quickest way to permute the first lane.
	permuteFew func(first *uint64)

	walkCache, walkDataset func(mixes *byte, salts *uint32, table *byte, entries, reciprocal uint64)
	prefetch               func(line *[itemBytes]byte)
}

// sponges are Keccak states, by word and then by lane.
type sponges [25][spongeLanes]uint64

// vectorMemory holds no pointers, so Go puts no header before it and it starts on a cache line.
type vectorMemory struct {
	sponges sponges
	seeds   [walkers][itemWords]uint64
	mixes   [walkers][2][itemWords]uint64
	salts   [walkers]uint32
}

// vectorWorker is a worker that runs assembly.
type vectorWorker struct {
	*vectorMemory
	code vectorCode
}

// absorb hashes the messages, so many words long, that the sponges begin with.
func (w *vectorWorker) absorb(words, rate int) {
	w.sponges.pad(words, rate, spongeLanes)
	for lane := 0; lane < spongeLanes; lane += w.code.permuteLanes {
		w.code.permute(&w.sponges[0][lane])
	}
}

func (s *sponges) pad(words, rate, lanes int) {
	clear(s[words:])
	for lane := range lanes {
		s[words][lane] = 1
		s[rate-1][lane] |= 1 << 63
	}
}

func (s *sponges) set(lane int, item *[itemWords]uint64) {
	s[0][lane], s[1][lane], s[2][lane], s[3][lane] = item[0], item[1], item[2], item[3]
	s[4][lane], s[5][lane], s[6][lane], s[7][lane] = item[4], item[5], item[6], item[7]
}

func (s *sponges) get(lane int, item *[itemWords]uint64) {
	item[0], item[1], item[2], item[3] = s[0][lane], s[1][lane], s[2][lane], s[3][lane]
	item[4], item[5], item[6], item[7] = s[4][lane], s[5][lane], s[6][lane], s[7][lane]
}

func wordsOf(item *[itemBytes]byte) *[itemWords]uint64 {
	return (*[itemWords]uint64)(unsafe.Pointer(item))
}

func reciprocal64(divisor uint32) uint64 { return math.MaxUint64/uint64(divisor) + 1 }

// link has work for one lane only, and even so beats scalar code.
func (w *vectorWorker) link(out, a, b, ahead *[itemBytes]byte) {
	w.code.prefetch(ahead)
	for i := range itemWords {
		w.sponges[i][0] = wordsOf(a)[i] ^ wordsOf(b)[i]
	}
	w.sponges.pad(itemWords, rate512, 1)
	w.code.permuteFew(&w.sponges[0][0])
	w.sponges.get(0, wordsOf(out))
}

// hashSeeds replaces each seed with its Keccak-512.
func (w *vectorWorker) hashSeeds() {
	for first := 0; first < walkers; first += spongeLanes {
		for lane := range spongeLanes {
			w.sponges.set(lane, &w.seeds[first+lane])
		}
		w.absorb(itemWords, rate512)
		for lane := range spongeLanes {
			w.sponges.get(lane, &w.seeds[first+lane])
		}
	}
}

func (w *vectorWorker) buildItems(c cache, first uint32, out []byte) {
	for ; len(out) > 0; first += walkers {
		for i := range uint32(walkers) {
			w.salts[i] = first + i
		}
		out = out[copy(out, w.computeItems(c)):]
	}
}

// computeItems returns the dataset's items whose indexes are the salts, in place of the seeds.
func (w *vectorWorker) computeItems(c cache) []byte {
	items := c.items()
	for i, index := range w.salts {
		w.seeds[i] = *wordsOf(c.item(index % items))
		w.seeds[i][0] ^= uint64(index)
	}
	w.hashSeeds()
	seeds := (*[walkers * itemBytes]byte)(unsafe.Pointer(&w.seeds))
	w.code.walkCache(&seeds[0], &w.salts[0], &c[0], uint64(items), reciprocal64(items))
	w.hashSeeds()
	return seeds[:]
}

func (w *vectorWorker) search(dataset []byte, batch sdk.Work) []sdk.Solution {
	rows := uint32(len(dataset) / rowBytes)
	return w.searchBy(batch, walkers, func() {
		w.code.walkDataset((*byte)(unsafe.Pointer(&w.mixes)), &w.salts[0], &dataset[0], uint64(rows), reciprocal64(rows))
	})
}

// searchLight has a second worker compute the rows of each step, which are two items a hash.
func (w *vectorWorker) searchLight(d *lightDataset, batch sdk.Work) []sdk.Solution {
	const hashes = walkers / 2
	builder, rows := vectorWorker{vectorMemory: new(vectorMemory), code: w.code}, d.epoch.datasetRows()
	mixes := (*[hashes * rowBytes]byte)(unsafe.Pointer(&w.mixes))[:]
	return w.searchBy(batch, hashes, func() {
		for step := range uint32(hashAccesses) {
			for i := range hashes {
				row := pick(mixes[i*rowBytes:][:rowBytes], w.salts[i], step, rows)
				builder.salts[2*i], builder.salts[2*i+1] = 2*row, 2*row+1
			}
			foldInto(mixes, builder.computeItems(d.cache))
		}
	})
}

// searchBy takes a function that walks the first so many mixes through the dataset.
func (w *vectorWorker) searchBy(batch sdk.Work, hashes uint64, walk func()) (solutions []sdk.Solution) {
	for offset := uint64(0); offset < batch.Count; offset += hashes {
		part := batch.Slice(offset, min(hashes, batch.Count-offset))
		w.startHashes(part)
		walk()
		solutions = w.finishHashes(solutions, part)
	}
	return solutions
}

func (w *vectorWorker) startHashes(part sdk.Work) {
	const headerWords = headerBytes / 8
	var message [itemWords]uint64
	for i := range headerWords {
		message[i] = binary.LittleEndian.Uint64(part.Data[8*i:])
	}
	for first := 0; first < walkers; first += spongeLanes {
		for lane := range spongeLanes {
			message[headerWords] = part.Start + uint64(first+lane)
			w.sponges.set(lane, &message)
		}
		w.absorb(headerWords+1, rate512)
		for lane := range spongeLanes {
			seed := &w.seeds[first+lane]
			w.sponges.get(lane, seed)
			w.mixes[first+lane][0], w.mixes[first+lane][1] = *seed, *seed
			w.salts[first+lane] = uint32(seed[0])
		}
	}
}

// finishHashes appends the winners. It sieves by the top of the digest, and leaves the rare
// candidate to the reference.
func (w *vectorWorker) finishHashes(solutions []sdk.Solution, part sdk.Work) []sdk.Solution {
	const mixDigestWords = 4
	top := binary.BigEndian.Uint64(part.Target[:])
	for first := 0; first < int(part.Count); first += spongeLanes {
		for lane := range spongeLanes {
			w.sponges.set(lane, &w.seeds[first+lane])
			mix := (*[mixDigestWords][8]uint32)(unsafe.Pointer(&w.mixes[first+lane]))
			for i := range mix {
				m := &mix[i]
				w.sponges[itemWords+i][lane] = uint64(fold(m[0], m[1], m[2], m[3])) | uint64(fold(m[4], m[5], m[6], m[7]))<<32
			}
		}
		w.absorb(itemWords+mixDigestWords, rate256)
		for i := first; i < min(first+spongeLanes, int(part.Count)); i++ {
			if bits.ReverseBytes64(w.sponges[0][i-first]) > top {
				continue
			}
			output := finish((*[itemBytes]byte)(unsafe.Pointer(&w.seeds[i]))[:], (*[rowBytes]byte)(unsafe.Pointer(&w.mixes[i]))[:])
			if part.Target.MetBy(output.Digest, sdk.BigEndian) {
				solutions = append(solutions, sdk.Solution{Nonce: part.Start + uint64(i), Output: output})
			}
		}
	}
	return solutions
}
