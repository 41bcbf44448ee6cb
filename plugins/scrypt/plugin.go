// Package scrypt is the plugin for scrypt as Litecoin and Dogecoin use it, with any cost N.
package scrypt

import (
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

// Plugin describes the plugin to the SDK.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "scrypt",
		Version: "0.1.0",
		Algorithms: []sdk.Algorithm{{
			Names:                []string{"scrypt"},
			Summary:              "scrypt with r = p = 1 (Litecoin, Dogecoin)",
			Family:               sdk.Header,
			DifficultyMultiplier: 65536,
			Parameters:           []sdk.Parameter{costParameter, gapParameter},
			KnownAnswer:          knownAnswer,
			Reference:            reference,
			Backends:             append(gpu.Backends(kernel), cpuBackend()),
		}},
	}
}

// knownAnswer is Litecoin's genesis block.
var knownAnswer = sdk.KnownAnswer{
	Data: sdk.MustHex("010000000000000000000000000000000000000000000000000000000000000000000000d9ced4ed" +
		"1130f7b7faad9be25323ffafa33232a17c3edf6cfd97bee6bafbdd97b9aa8e4ef0ff0f1ecd513f7c"),
	Nonce:  2084524493,
	Digest: sdk.Digest(sdk.MustHex("001e67b013726fd7382e9acb69165b4b6316227fb3156b5b414ba6340c050000")),
}
