//go:build !purego

package ethash

import "github.com/adit-miner/adit/sdk/cpu"

var vectorCodes = map[cpu.Level]vectorCode{
	cpu.AVX2: {
		permute: permuteAVX2, permuteLanes: 4, permuteFew: permuteAVX2,
		walkCache: walkCacheAVX2, walkDataset: walkDatasetAVX2, prefetch: prefetch,
	},
	cpu.AVX512: {
		permute: permuteAVX512, permuteLanes: 8, permuteFew: permutePairAVX512,
		walkCache: walkCacheAVX512, walkDataset: walkDatasetAVX512, prefetch: prefetch,
	},
}
