//go:build !amd64 || purego

package sm3

import "github.com/adit-miner/adit/sdk/cpu"

var cpuKernels map[cpu.Level][]cpu.Kernel
