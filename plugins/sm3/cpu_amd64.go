//go:build !purego

package sm3

import "github.com/adit-miner/adit/sdk/cpu"

var cpuKernels = map[cpu.Level][]cpu.Kernel{
	cpu.AVX2:   {{Hash: hashAVX2, Width: 8, Sieve: sieveAVX2, SieveWidth: 128}},
	cpu.AVX512: {{Hash: hashAVX512, Width: 16, Sieve: sieveAVX512, SieveWidth: 512}},
}
