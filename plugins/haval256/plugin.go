// Package haval256 is the plugin for HAVAL with five passes and a 256-bit digest, and for X17.
package haval256

import (
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/gpu"
)

// Plugin describes the plugin to the SDK.
func Plugin() sdk.Plugin {
	alone := sdk.Algorithm{
		Names:       []string{"haval256", "haval"},
		Summary:     "HAVAL-256, five passes (the last stage of X17; no coin uses it alone)",
		Family:      sdk.Header,
		KnownAnswer: knownAnswer,
		Reference:   sdk.Plain(Sum),
		Backends:    append(gpu.Backends(searchKernel), cpuBackend()),
	}
	return sdk.Plugin{
		Name:       "haval256",
		Version:    "0.1.0",
		Algorithms: []sdk.Algorithm{chain.WithStageForm(alone, stage), x17.Algorithm(x17Info)},
	}
}

// knownAnswer is a random header, hashed by Thomas Pornin's sphlib.
var knownAnswer = sdk.KnownAnswer{
	Data: sdk.MustHex("7ebb903a6025e1db39688ff8a0a49177e599f8bc09d5272f5be8bb4bc7d82c0784270f9f36402704" +
		"c48ac47974f27ed34e02a8493b51cbdcd12ecda9092d740698f151af2ea88d99e8d66e2c8d4663a2"),
	Nonce:  2724415117,
	Digest: sdk.Digest(sdk.MustHex("17c591e528b0cf3bf6f7d84f8465d0a36b51c6bbd2f1fc96763c9112858bac33")),
}
