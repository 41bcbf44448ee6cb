package chain_test

import (
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/blake"
	"github.com/adit-miner/adit/sdk/chain/stages/bmw"
	"github.com/adit-miner/adit/sdk/chain/stages/cubehash"
	"github.com/adit-miner/adit/sdk/chain/stages/echo"
	"github.com/adit-miner/adit/sdk/chain/stages/groestl"
	"github.com/adit-miner/adit/sdk/chain/stages/jh"
	"github.com/adit-miner/adit/sdk/chain/stages/keccak"
	"github.com/adit-miner/adit/sdk/chain/stages/luffa"
	"github.com/adit-miner/adit/sdk/chain/stages/shavite"
	"github.com/adit-miner/adit/sdk/chain/stages/simd"
	"github.com/adit-miner/adit/sdk/chain/stages/skein"
)

var x11 = chain.New(blake.Head, bmw.Stage, groestl.Stage, skein.Stage, jh.Stage, keccak.Stage,
	luffa.Stage, cubehash.Stage, shavite.Stage, simd.Stage, echo.Stage)

func Example() { sdk.Serve(plugin()) }

func plugin() sdk.Plugin {
	return sdk.Plugin{Name: "x11", Version: "0.1.0", Algorithms: []sdk.Algorithm{x11.Algorithm(sdk.Info{
		Names:   []string{"x11"},
		Summary: "Dash's chain of eleven hashes",
		// Dash's genesis block.
		KnownAnswer: sdk.KnownAnswer{
			Data: sdk.MustHex("010000000000000000000000000000000000000000000000000000000000000000000000c762a656" +
				"7f3cc092f0684bb62b7e00a84890b990f07cc71a6bb58d64b98e02e0022ddb52f0ff0f1ec23fb901"),
			Nonce:  28917698,
			Digest: sdk.Digest(sdk.MustHex("b67a40f3cd5804437a108f105533739c37e6229bc1adcab385140b59fd0f0000")),
		},
	})}}
}
