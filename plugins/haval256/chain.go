package haval256

import (
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages"
	"github.com/adit-miner/adit/sdk/chain/stages/fugue"
	"github.com/adit-miner/adit/sdk/chain/stages/hamsi"
	"github.com/adit-miner/adit/sdk/chain/stages/sha512"
	"github.com/adit-miner/adit/sdk/chain/stages/shabal"
	"github.com/adit-miner/adit/sdk/chain/stages/whirlpool"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../sdk/chain/include kernels/stage.cl
//go:generate go run -modfile=../../asm.mod ./_asm stage

var (
	stage = chain.Stage{Name: "haval256", Hash: chain.Widen(Sum), Source: gpu.Source{Files: kernels, Main: "kernels/stage.cl"}, Routines: routines}

	x17 = stages.X11.Then(hamsi.Stage, fugue.Stage, shabal.Stage, whirlpool.Stage, sha512.Stage, stage)
)

var x17Info = sdk.Info{
	Names:   []string{"x17"},
	Summary: "X17, the chain of seventeen hashes that Verge uses",
	// Azart's genesis block.
	KnownAnswer: sdk.KnownAnswer{
		Data: sdk.MustHex("0100000000000000000000000000000000000000000000000000000000000000000000006813dd04" +
			"940db370f7710a1dd195c096c2391b3ad967ea13282be474c651d4d63465515cffff0f1e336f1000"),
		Nonce:  0x00106f33,
		Digest: sdk.Digest(sdk.MustHex("aab10286924f0d5285e1d1730f75753f8064533fb5b04fffe82e09cec5020000")),
	},
}
