package scrypt

import (
	"github.com/adit-miner/adit/plugins/scrypt/internal/layout"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

//go:generate go run -modfile=../../asm.mod ./_asm -out vector_amd64.s -stubs vector_amd64.go

const (
	// maxTunedCost is the greatest N at which a narrow kernel's tables might stay in a cache.
	// Above it a wide one is best, because it has more rows on their way from memory.
	maxTunedCost = 8192
	// maxTables is the bytes per thread past which address translation costs what width gains.
	maxTables = 2 << 30
)

func cpuBackend() sdk.Backend {
	return cpu.Vector(cpuKernels, cpu.WaysParameter(maxSets*layout.MaxLanes))
}

func cpuKernels(params sdk.Params, level cpu.Level, budget cpu.Budget) (kernels []cpu.Kernel) {
	n := cost(params)
	code, found := vectorCodes[level]
	if !found {
		return []cpu.Kernel{{Scratch: n * rowSize}}
	}
	widths := []int{maxTables / (n * rowSize)}
	if n <= maxTunedCost {
		widths = []int{3 * code.lanes, code.lanes, 2 * code.lanes, 4 * code.lanes, maxSets * code.lanes}
	}
	for _, width := range params.Choices(cpu.Ways, widths...) {
		r := ring{vectorCode: code, n: n, width: min(width, maxSets*code.lanes)}
		for r.width > 1 && (uint64(r.width) > budget.Width || uint64(r.scratchSize()) > budget.Scratch) {
			r.width--
		}
		kernels = append(kernels, cpu.Kernel{Hash: r.hash, Width: r.width, Scratch: r.scratchSize()})
	}
	return kernels
}
