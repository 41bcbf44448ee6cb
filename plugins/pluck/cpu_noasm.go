//go:build !amd64 || purego

package pluck

import "github.com/adit-miner/adit/sdk/cpu"

var cpuKernels map[cpu.Level][]cpu.Kernel
