//go:build !amd64 || purego

package haval256

import "github.com/adit-miner/adit/sdk/cpu"

var cpuKernels map[cpu.Level][]cpu.Kernel
