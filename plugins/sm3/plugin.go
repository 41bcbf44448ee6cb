// Package sm3 is the plugin for SM3, the hash of GB/T 32905-2016, and for the chain HSR.
package sm3

import (
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/gpu"
)

// Plugin describes the plugin to the SDK.
func Plugin() sdk.Plugin {
	alone := sdk.Algorithm{
		Names:       []string{"sm3"},
		Summary:     "SM3 (a stage of HSR; no coin uses it alone)",
		Family:      sdk.Header,
		KnownAnswer: knownAnswer,
		Reference:   sdk.Plain(Sum),
		Backends:    append(gpu.Backends(searchKernel), cpuBackend()),
	}
	return sdk.Plugin{
		Name:       "sm3",
		Version:    "0.1.0",
		Algorithms: []sdk.Algorithm{chain.WithStageForm(alone, stage), hsr.Algorithm(hsrInfo)},
	}
}

// knownAnswer is a random header, hashed by OpenSSL.
var knownAnswer = sdk.KnownAnswer{
	Data: sdk.MustHex("7291441a2b1f49101f8560626db526c1c717c7301edd271afecbf7570fa57416daf963833a90f2c8" +
		"af2b679a74115cf3cc21e5089ef30fc96e011dad2f6c548614ea16e22dd559b19cb6d4bfdd6c22bd"),
	Nonce:  3173149917,
	Digest: sdk.Digest(sdk.MustHex("c1a41b8835baf8862e1955b43fdaca7bb6a1218e391387f58aa228e087bf9ca2")),
}
