// Package ethash is the plugin for Ethash, and for Etchash, its variant on Ethereum Classic.
package ethash

import (
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

const networkParameter = "network"

// networkChoice returns the network that an algorithm's parameters select.
type networkChoice func(sdk.Params) network

func ethashNetwork(sdk.Params) network { return ethereum }

func etchashNetwork(params sdk.Params) network {
	if params[networkParameter] == "mordor" {
		return mordor
	}
	return classic
}

// Plugin describes the plugin to the SDK.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "ethash",
		Version: "0.1.0",
		Algorithms: []sdk.Algorithm{
			algorithm(ethashNetwork, sdk.Info{
				Names:   []string{"ethash", "daggerhashimoto"},
				Summary: "Ethash (EthereumPoW and other forks of Ethereum)",
			}),
			algorithm(etchashNetwork, sdk.Info{
				Names:   []string{"etchash"},
				Summary: "Etchash (Ethereum Classic)",
				Parameters: []sdk.Parameter{{
					Name:    networkParameter,
					Summary: "the chain whose epochs to follow: mainnet or mordor",
					Default: "mainnet",
					Suffix:  true,
					Parse:   sdk.OneOf("mainnet", "mordor"),
				}},
			}),
		},
	}
}

func algorithm(network networkChoice, info sdk.Info) sdk.Algorithm {
	info.Family, info.KnownAnswer = sdk.Ethash, knownAnswer
	return sdk.Algorithm{
		Info:      info,
		Reference: (&verifier{network: network}).reference,
		Backends:  append(gpu.Backends(gpuKernel(network)), cpuBackend(network)),
	}
}

// knownAnswer is from chfast/ethash, given the sizes of the first tiny epoch.
var knownAnswer = sdk.KnownAnswer{
	Setup:  TinySetup(0),
	Data:   sdk.MustHex("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"),
	Nonce:  0x0123456789abcdef,
	Digest: sdk.Digest(sdk.MustHex("4618d93c774208cc8f34627bd84c13359724ca58d61ad1ba8da94331f6aedac3")),
}
