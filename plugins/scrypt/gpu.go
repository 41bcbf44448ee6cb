package scrypt

import (
	"embed"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen --sm 61,80 kernels/scrypt.cl

//go:embed kernels
var kernels embed.FS

var kernel = gpu.Kernel{Source: gpu.Source{Files: kernels, Main: "kernels/scrypt.cl"}, Plans: plans}

var gapParameter = sdk.Parameter{
	Name:    "lookup-gap",
	Summary: "on a GPU, keep one row in this many and compute the others again: 1 to 32",
	Parse:   sdk.IntegerIn(1, maxGap),
}
