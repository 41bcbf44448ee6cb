package pluck

import (
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

//go:generate go run -modfile=../../asm.mod ./_asm -out vector_amd64.s -stubs vector_amd64.go

func cpuBackend() sdk.Backend { return cpu.Vector(cpu.Fixed(cpuKernels)) }
