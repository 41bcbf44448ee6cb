package ethash

import (
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/plugintest"
)

// plugin is shared, so that its reference builds a large cache once.
var plugin = Plugin()

// The two algorithms differ in their epochs alone, so one of them tests the kernels.
var ethashOnly = plugintest.Algorithms("ethash")

func TestConformance(t *testing.T) { plugintest.Run(t, plugin, ethashOnly) }

// The dataset has 2.5 MiB, so it takes two whole buffers and a part of a third.
func TestDatasetInSeveralBuffers(t *testing.T) {
	plugintest.Run(t, plugin, ethashOnly, plugintest.Backends(sdk.CUDA, sdk.OpenCL),
		plugintest.Setup(TinySetup(255)), plugintest.Param(gpu.BufferLimitParameter, "1"))
}

// Epoch 385 is the first whose dataset is over 4 GiB.
func TestWinnersPast4GiB(t *testing.T) {
	plugintest.Run(t, plugin, ethashOnly, plugintest.RealGPUs(), plugintest.Tuned(),
		plugintest.Setup(atHeight(385*blocksPerSeed)))
}

func (b block) vector(algorithm string) plugintest.Vector {
	return plugintest.Vector{Name: b.Name, Algorithm: algorithm, Setup: b.setup(), Input: b.HeaderHash + b.Nonce, Hash: b.Hash, Extra: b.Mix}
}

// ethereumBlock1 is from ethereum/portal-spec-tests.
var ethereumBlock1 = block{
	Name: "Ethereum 1", Height: 1,
	HeaderHash: "85913a3057ea8bec78cd916871ca73802e77724e014dda65add3405d02240eb7",
	Nonce:      "539bd4979fef1ec4",
	Mix:        "969b900de27b6ac6a67742365dd65f55a0526c41fd18e1b16f1a1215c2e66f59",
	Hash:       "000000002bc095dd4de049873e6302c3f14a7f2e5b5a1f60cdf1f1798164d610",
}

// ethereumLastBlock is from ethereum/portal-spec-tests. Its dataset has 5 GiB.
var ethereumLastBlock = block{
	Name: "Ethereum 15537393", Height: 15_537_393,
	HeaderHash: "8ca1efe3b67419eadf7d1a1f4cc9b18e5131a189908624708bd0d28d07eeedb6",
	Nonce:      "62a3ee77461d4fc9",
	Mix:        "4cbec03dddd4b939730a7fe6048729604d4266e82426d472a2b2024f3cc4043f",
	Hash:       "00000000000003f273e550998a95c81ede1df9c35b1a1b8f7ed35624c4fbb4a5",
}

// classicFirstEtchashBlock is from etclabscore/core-geth.
var classicFirstEtchashBlock = block{
	Name: "Ethereum Classic 11700000", Height: 11_700_000,
	HeaderHash: "b7fe8a02f0ab33c406a8c3e06798d76a976b6bba71caf160c457567dc127045f",
	Nonce:      "69710a743181b923",
	Mix:        "5f688fe8043392fd60d661edd5744dcb3d557042d3e472e7a708294c34216fb8",
	Hash:       "00000000000017278904dcdfafb400dce168398e74eb0ebaa36880203861585f",
}

func TestRealBlocks(t *testing.T) {
	plugintest.Answers(t, plugin, []plugintest.Vector{
		ethereumBlock1.vector("ethash"),
		ethereumLastBlock.vector("ethash"),
		classicFirstEtchashBlock.vector("etchash"),
	}, plugintest.RealGPUs())
}

func TestRealBlockInSeveralBuffers(t *testing.T) {
	plugintest.Answers(t, plugin, []plugintest.Vector{ethereumLastBlock.vector("ethash")},
		plugintest.RealGPUs(), plugintest.Param(gpu.BufferLimitParameter, "1024"))
}
