// Command adit-plugin-sm3 serves the sm3 plugin to adit.
package main

import (
	"github.com/adit-miner/adit/plugins/sm3"
	"github.com/adit-miner/adit/sdk"
)

func main() { sdk.Serve(sm3.Plugin()) }
