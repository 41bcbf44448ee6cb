package cpu

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/adit-miner/adit/sdk"
)

// DigestWords is the number of 32-bit words in a digest.
const DigestWords = len(sdk.Digest{}) / 4

// HashFunc hashes a header with each of [Kernel.Width] nonces, which count up from first and
// wrap at 2^32. Little-endian word w of the i-th digest goes in digests[w*Width+i]. scratch
// belongs to the calling thread, and holds whatever the last call left there.
type HashFunc func(header *[sdk.HeaderSize]byte, first uint32, scratch []byte, digests []uint32)

// SieveFunc looks through groups of [Kernel.SieveWidth] nonces from first, which is a multiple
// of that width. It returns how many come before the first group in which the most significant
// 32 bits of some digest are at most top. Nonces past 2^32 wrap.
type SieveFunc func(header *[sdk.HeaderSize]byte, first uint32, groups int, top uint32) (losers int)

// Kernel is the code for one instruction set, for an algorithm of the header family.
type Kernel struct {
	// Hash is nil to search with the reference.
	Hash  HashFunc
	Width int
	// Scratch is the bytes that each thread needs. They are aligned to a cache line.
	Scratch int
	// Sieve is optional. It is for a hash that is much faster if only its top word is wanted.
	Sieve      SieveFunc
	SieveWidth int
}

// KernelFunc picks the kernel. budget is the most scratch that each thread can have.
type KernelFunc func(env sdk.Env, level Level, budget uint64) Kernel

// Fixed makes a [KernelFunc] of kernels that depend on nothing but the instruction set.
func Fixed(kernels map[Level]Kernel) KernelFunc {
	return func(_ sdk.Env, level Level, _ uint64) Kernel { return kernels[level] }
}

// Vector makes a back end of kernels that hash some consecutive nonces at once.
func Vector(pick KernelFunc) sdk.Backend {
	return Custom(func(ctx context.Context, env sdk.Env, request Request) (sdk.Searcher, error) {
		available, err := AvailableMemory()
		if err != nil {
			return nil, err
		}
		// The rest is for the host, the reference that checks solutions, and the machine's other work.
		usable := available / 4 * 3
		threads := uint64(request.Threads)
		kernel := pick(env, request.Level, usable/threads)
		if needed := threads * uint64(kernel.Scratch); needed > usable {
			return nil, sdk.Invalidf("%d threads need %d bytes (%s) of memory, but only %s can be spared: use fewer threads",
				threads, needed, humanize.IBytes(needed), humanize.IBytes(usable))
		}
		if kernel.Hash == nil {
			return OpenReference(ctx, env, request)
		}
		return newVectorSearcher(kernel, request)
	})
}

type vectorSearcher struct {
	Kernel
	order sdk.ByteOrder
	// scratch has the memory of each thread.
	scratch []*Memory
}

func newVectorSearcher(kernel Kernel, request Request) (sdk.Searcher, error) {
	s := &vectorSearcher{Kernel: kernel, order: request.Algorithm.DigestOrder}
	for range request.Threads {
		memory, err := Alloc(kernel.Scratch)
		if err != nil {
			_ = s.Close()
			return nil, fmt.Errorf("scratch for %d threads: %w", request.Threads, err)
		}
		s.scratch = append(s.scratch, memory)
	}
	return s, nil
}

func (*vectorSearcher) Prepare(context.Context, sdk.Setup) error { return nil }

func (s *vectorSearcher) Shape() sdk.Shape {
	return sdk.Shape{Lanes: len(s.scratch), Granule: uint64(max(s.Width, s.SieveWidth))}
}

// sieveStride bounds one call to a sieve, since the Go scheduler cannot interrupt assembly.
const sieveStride = 1 << 16

func (s *vectorSearcher) Search(lane int, batch sdk.Work) ([]sdk.Solution, error) {
	if s.Sieve == nil {
		return s.hashAll(lane, batch), nil
	}
	var solutions []sdk.Solution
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
	return solutions, nil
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
				solutions = append(solutions, sdk.Solution{Nonce: first + i, Output: sdk.Output{Digest: digest}})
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
	return errors.Join(errs...)
}
