// Command adit-plugin-ethash serves the ethash plugin to adit.
package main

import (
	"github.com/adit-miner/adit/plugins/ethash"
	"github.com/adit-miner/adit/sdk"
)

func main() { sdk.Serve(ethash.Plugin()) }
