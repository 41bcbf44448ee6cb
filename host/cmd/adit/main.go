// Command adit is a proof-of-work miner whose algorithms are plugins.
package main

import (
	"os"

	"github.com/adit-miner/adit/host/internal/cli"
)

// version is set by release builds, with -ldflags=-X=main.version=VERSION.
var version = "devel"

func main() {
	os.Exit(cli.Program{Version: version, Stdout: os.Stdout, Stderr: os.Stderr}.Main(os.Args[1:]))
}
