// Command adit-plugin-haval256 serves the haval256 plugin to adit.
package main

import (
	"github.com/adit-miner/adit/plugins/haval256"
	"github.com/adit-miner/adit/sdk"
)

func main() { sdk.Serve(haval256.Plugin()) }
