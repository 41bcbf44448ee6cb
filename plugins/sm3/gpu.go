package sm3

import (
	"embed"
	"encoding/binary"

	"github.com/adit-miner/adit/plugins/sm3/internal/spec"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen kernels/search.cl

//go:embed kernels
var kernels embed.FS

var searchKernel = gpu.Kernel{
	Source: gpu.Source{Files: kernels, Main: "kernels/search.cl"},
	Words:  searchWords,
	Plans:  searchPlans,
}

// runLength is RUN_LENGTH of kernels/search.cl.
const runLength = 256

func searchWords(header []byte) []uint32 {
	midstate := spec.IV
	compress(&midstate, header[:spec.BlockSize])
	words := midstate[:]
	for offset := spec.BlockSize; offset < sdk.NonceOffset; offset += 4 {
		words = append(words, binary.BigEndian.Uint32(header[offset:]))
	}
	return words
}

func searchPlans(device *gpu.Device) ([]gpu.Plan, error) {
	plans := device.GridPlans("search", "search_one_pipe")
	for i := range plans {
		plans[i].NoncesPerGroup = plans[i].GroupSize * runLength
		plans[i].Granule *= runLength
	}
	return plans, nil
}
