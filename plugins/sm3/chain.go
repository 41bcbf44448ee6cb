package sm3

import (
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages"
	"github.com/adit-miner/adit/sdk/chain/stages/fugue"
	"github.com/adit-miner/adit/sdk/chain/stages/hamsi"
	"github.com/adit-miner/adit/sdk/gpu"
)

//go:generate go run github.com/adit-miner/adit/sdk/gpu/_ptxgen -I ../../sdk/chain/include kernels/stage.cl
//go:generate go run -modfile=../../asm.mod ./_asm stage

var (
	stage = chain.Stage{Name: "sm3", Hash: chain.Widen(Sum), Source: gpu.Source{Files: kernels, Main: "kernels/stage.cl"}, Routines: routines}

	hsr = stages.X11.Then(stage, hamsi.Stage, fugue.Stage)
)

var hsrInfo = sdk.Info{
	Names:   []string{"hsr", "x13sm3"},
	Summary: "HShare's chain: X13 with SM3 after its eleventh hash",
	// A random header, on which ccminer and HShare's node agree.
	KnownAnswer: sdk.KnownAnswer{
		Data: sdk.MustHex("30ddec0c7216659cb83a6dba547b60da6857c728e4761293e10a3daf2715bc51c6bbc6ededd3c653" +
			"786d85e5cfa1cf0360efcff0e045218b71078912eda7a5669b18e4c90b4fcb722fa1a8a8eb04525b"),
		Nonce:  0x5b5204eb,
		Digest: sdk.Digest(sdk.MustHex("090d12b20aeb35cc28733c3332f0f6e60bd77ce5c21c1af9d1465244c16dc647")),
	},
}
