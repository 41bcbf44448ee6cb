package gpu

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/adit-miner/adit/sdk"
)

// This file is the Go side of the structs in include/search.h.

const (
	// JobWords is the length of job.words.
	JobWords = 128
	jobSize  = 48 + 4*JobWords

	resultsHeaderSize = 4
	winnerSize        = 4 + 32 + 32
	// resultsCapacity is four times the winners that the SDK aims a batch at.
	resultsCapacity = 4096
	resultsSize     = resultsHeaderSize + resultsCapacity*winnerSize
)

// Words returns the little-endian words of the data.
func Words(data []byte) []uint32 {
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return words
}

func encodeJob(batch sdk.Work, words []uint32) ([]byte, error) {
	if len(words) > JobWords {
		return nil, fmt.Errorf("the kernel has %d job words, and there is room for %d", len(words), JobWords)
	}
	le := binary.LittleEndian
	job := le.AppendUint64(make([]byte, 0, jobSize), batch.Start)
	job = le.AppendUint32(job, uint32(batch.Count))
	job = le.AppendUint32(job, resultsCapacity)
	for word := range slices.Chunk(batch.Target[:], 4) {
		job = le.AppendUint32(job, binary.BigEndian.Uint32(word))
	}
	for _, word := range words {
		job = le.AppendUint32(job, word)
	}
	return job[:jobSize], nil
}

func decodeWinner(winner []byte, start uint64, extraSize int) sdk.Solution {
	solution := sdk.Solution{Nonce: start + uint64(binary.LittleEndian.Uint32(winner)), Digest: sdk.Digest(winner[4:])}
	if extraSize > 0 {
		solution.Extra = slices.Clone(winner[4+32:][:extraSize])
	}
	return solution
}
