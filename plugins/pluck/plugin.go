// Package pluck is the plugin for Pluck, Supcoin's proof of work.
package pluck

import (
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

// Plugin describes the plugin to the SDK.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "pluck",
		Version: "0.1.0",
		Algorithms: []sdk.Algorithm{{
			Names:                []string{"pluck"},
			Summary:              "Pluck with 128 KiB (Supcoin)",
			Family:               sdk.Header,
			DifficultyMultiplier: 65536,
			KnownAnswer:          knownAnswer,
			Reference:            sdk.Plain(Sum),
			Backends:             append(gpu.Backends(kernel), cpuBackend()),
		}},
	}
}

// knownAnswer is Supcoin's genesis block.
var knownAnswer = sdk.KnownAnswer{
	Data: sdk.MustHex("0100000000000000000000000000000000000000000000000000000000000000000000003b166d72" +
		"eb53642b41085523cac35d5dc202e6efabdef15e1d3abc9de469ba627c03e454ffff0f1f71010000"),
	Nonce:  369,
	Digest: sdk.Digest(sdk.MustHex("d09ff1c8b690f9a2650a0ede2ad64950de740eba0fa7db2c4f0525b094150e00")),
}
