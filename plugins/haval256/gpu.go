package haval256

import (
	"embed"

	"github.com/adit-miner/adit/plugins/haval256/internal/spec"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen kernels/search.cl

//go:embed kernels
var kernels embed.FS

var searchKernel = gpu.Kernel{
	Source: gpu.Source{Files: kernels, Main: "kernels/search.cl"},
	Words:  searchWords,
	Plans: func(device *gpu.Device) ([]gpu.Plan, error) {
		return device.GridPlans("search", "search_one_pipe"), nil
	},
}

// searchWords adds each pass's constants to the header's words, as kernels/search.cl expects.
func searchWords(header []byte) []uint32 {
	fixed := gpu.Words(header[:sdk.NonceOffset])
	words := make([]uint32, spec.Passes*len(fixed))
	for pass, order := range spec.WordOrder {
		for step, word := range order {
			if word < len(fixed) {
				words[pass*len(fixed)+word] = fixed[word] + spec.Constants[pass][step]
			}
		}
	}
	return words
}
