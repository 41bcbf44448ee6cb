package cpu

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
)

// DigestWords is the number of 32-bit words in a digest.
const DigestWords = len(sdk.Digest{}) / 4

// HashFunc hashes a header with each of [Kernel.Width] nonces, which count up from first and
// wrap at 2^32. Little-endian word w of the i-th digest goes in digests[w*Width+i]. scratch
// belongs to the calling thread, and holds whatever the last call of any kernel left there.
type HashFunc func(header *[sdk.HeaderSize]byte, first uint32, scratch []byte, digests []uint32)

// SieveFunc looks through groups of [Kernel.SieveWidth] nonces from first, which is a multiple
// of that width. It returns how many come before the first group in which the most significant
// 32 bits of some digest are at most top. Nonces past 2^32 wrap.
type SieveFunc func(header *[sdk.HeaderSize]byte, first uint32, groups int, top uint32) (losers int)

// Kernel is the code for one instruction set, for an algorithm of the header family.
type Kernel struct {
	// Hash is nil to search with the reference, after a check that Scratch is available for it.
	Hash  HashFunc
	Width int
	// Scratch is the bytes that each thread needs. They are aligned to a cache line.
	Scratch int
	// Sieve is optional. It is for a hash that is much faster if only its top word is wanted.
	Sieve      SieveFunc
	SieveWidth int
}

// KernelFunc returns the kernels for an instruction set, or none to search with the reference.
// Of several, the first is used until the fastest has been found by timing them on all threads.
type KernelFunc func(params sdk.Params, level Level, budget Budget) []Kernel

// Budget is for an algorithm that can make its kernels narrower.
type Budget struct {
	// Scratch is the most bytes that each thread can have. Kernels that need more are passed over.
	Scratch uint64
	// Width is the most hashes at once that the job is long enough for.
	Width uint64
}

// inFlight returns the most hashes that all threads should have in progress. Fresh memory can cost
// more than the hash that first fills it, so beyond one vector each place must serve several.
func inFlight(nonces uint64) uint64 {
	const widestVector, uses = 16, 4
	return max(min(nonces, widestVector), nonces/uses)
}

// Fixed makes a [KernelFunc] of kernels that depend on nothing but the instruction set.
func Fixed(kernels map[Level][]Kernel) KernelFunc {
	return func(_ sdk.Params, level Level, _ Budget) []Kernel { return kernels[level] }
}

// Vector makes a back end of kernels that hash some consecutive nonces at once, and of the
// parameters that choose among them.
func Vector(offer KernelFunc, parameters ...sdk.Parameter) sdk.Backend {
	return backend{parameters: parameters, open: func(ctx context.Context, env sdk.Env, request Request) (sdk.Searcher, error) {
		available, err := AvailableMemory(0)
		if err != nil {
			return nil, err
		}
		// The rest is for the host, the reference that checks solutions, and the machine's other work.
		threads := uint64(request.Threads)
		budget := Budget{Scratch: available / 4 * 3 / threads, Width: inFlight(request.Nonces)}
		kernels := offer(env.Params, request.Level, budget)
		if len(kernels) == 0 {
			return OpenReference(ctx, env, request)
		}
		needed := threads * uint64(slices.MinFunc(kernels, byScratch).Scratch)
		kernels = slices.DeleteFunc(slices.Clone(kernels), func(k Kernel) bool { return uint64(k.Scratch) > budget.Scratch })
		switch {
		case len(kernels) == 0:
			return nil, sdk.Invalidf("%d CPU threads need %d bytes (%s) of memory, and only %s can be spared: use fewer threads",
				threads, needed, humanize.IBytes(needed), humanize.IBytes(threads*budget.Scratch))
		case kernels[0].Hash == nil:
			return OpenReference(ctx, env, request)
		}
		request.Threads = int(min(threads, max(budget.Width/uint64(kernels[0].Width), 1)))
		return newVectorSearcher(env, kernels, request)
	}}
}

func byScratch(a, b Kernel) int { return cmp.Compare(a.Scratch, b.Scratch) }

type vectorSearcher struct {
	Kernel
	candidates []Kernel
	log        hclog.Logger
	order      sdk.ByteOrder
	// scratch has the memory of each thread.
	scratch []*Memory
}

func newVectorSearcher(env sdk.Env, kernels []Kernel, request Request) (sdk.Searcher, error) {
	s := &vectorSearcher{Kernel: kernels[0], candidates: kernels, log: env.Log, order: request.Algorithm.DigestOrder}
	if err := s.allocate(request.Threads, slices.MaxFunc(kernels, byScratch).Scratch); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// allocate replaces the threads' scratch.
func (s *vectorSearcher) allocate(threads, size int) error {
	if err := s.Close(); err != nil {
		return err
	}
	for range threads {
		memory, err := Alloc(size)
		if err != nil {
			return err
		}
		s.scratch = append(s.scratch, memory)
	}
	return nil
}

func (*vectorSearcher) Prepare(context.Context, sdk.Setup) error { return nil }

func (s *vectorSearcher) Shape() sdk.Shape {
	return sdk.Shape{Lanes: len(s.scratch), Granule: uint64(max(s.Width, s.SieveWidth))}
}

// sieveStride bounds one call to a sieve, since the Go scheduler cannot interrupt assembly.
const sieveStride = 1 << 16

func (s *vectorSearcher) Search(lane int, batch sdk.Work) ([]sdk.Solution, error) {
	return s.search(lane, batch), nil
}

func (s *vectorSearcher) search(lane int, batch sdk.Work) (solutions []sdk.Solution) {
	// A sieve only adds work if most groups hold a winner.
	if s.Sieve == nil || batch.Target.HashesPerSolution() < float64(s.SieveWidth) {
		return s.hashAll(lane, batch)
	}
	header, top := (*[sdk.HeaderSize]byte)(batch.Data), binary.BigEndian.Uint32(batch.Target[:])
	width, end := uint64(s.SieveWidth), batch.Start+batch.Count
	for next := batch.Start - batch.Start%width; next < end; {
		groups := int((min(end-next, sieveStride) + width - 1) / width)
		losers := s.Sieve(header, uint32(next), groups, top)
		next += uint64(losers) * width
		if losers < groups {
			group := batch
			group.Start = max(next, batch.Start)
			next += width
			group.Count = min(next, end) - group.Start
			solutions = append(solutions, s.hashAll(lane, group)...)
		}
	}
	return solutions
}

func (s *vectorSearcher) hashAll(lane int, batch sdk.Work) (solutions []sdk.Solution) {
	digests := make([]uint32, DigestWords*s.Width)
	for offset := uint64(0); offset < batch.Count; offset += uint64(s.Width) {
		first := batch.Start + offset
		s.Hash((*[sdk.HeaderSize]byte)(batch.Data), uint32(first), s.scratch[lane].Bytes, digests)
		for i := range min(uint64(s.Width), batch.Count-offset) {
			var digest sdk.Digest
			for w := range DigestWords {
				binary.LittleEndian.PutUint32(digest[4*w:], digests[w*s.Width+int(i)])
			}
			if batch.Target.MetBy(digest, s.order) {
				solutions = append(solutions, sdk.Solution{Nonce: first + i, Digest: digest})
			}
		}
	}
	return solutions
}

func (s *vectorSearcher) Close() error {
	var errs []error
	for _, memory := range s.scratch {
		errs = append(errs, memory.Free())
	}
	s.scratch = nil
	return errors.Join(errs...)
}
