// Command adit-plugin-pluck serves the pluck plugin to adit.
package main

import (
	"github.com/adit-miner/adit/plugins/pluck"
	"github.com/adit-miner/adit/sdk"
)

func main() { sdk.Serve(pluck.Plugin()) }
