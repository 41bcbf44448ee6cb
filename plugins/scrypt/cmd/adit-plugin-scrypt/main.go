// Command adit-plugin-scrypt serves the scrypt plugin to adit.
package main

import (
	"github.com/adit-miner/adit/plugins/scrypt"
	"github.com/adit-miner/adit/sdk"
)

func main() { sdk.Serve(scrypt.Plugin()) }
