//go:build !purego

package haval256

import "github.com/adit-miner/adit/sdk/cpu"

var cpuKernels = map[cpu.Level][]cpu.Kernel{
	cpu.AVX2:   {{Hash: hashAVX2, Width: 8, Sieve: sieveAVX2, SieveWidth: 16}},
	cpu.AVX512: {{Hash: hashAVX512, Width: 16, Sieve: sieveAVX512, SieveWidth: 48}},
}
