package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cabi"
	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

func pluginServeCommand() command {
	return command{
		name: catalog.LoaderCommand, synopsis: "PATH --debug",
		summary: "load a shared object under a debugger, and wait for --attach",
		details: `adit runs each shared object through this command, in a child process. With --debug it prints an address
for another adit's --attach, as a Go plugin does that is started with --debug.`,
		TakesArgs: true,
		run: func(_ context.Context, in *invocation) error {
			if len(in.options.Args) != 1 || !slices.Contains(os.Args, "--debug") {
				return sdk.Invalidf("give the PATH of one shared object, and --debug")
			}
			return serveLibrary(in.options.Args[0])
		},
	}
}

// serveForHost reports whether a host has started this process to load a shared object, and then
// does so. It reads no settings, and a failure is one bare line, which the host passes on.
func (p Program) serveForHost(args []string) (status int, served bool) {
	last := len(args) - 1
	if os.Getenv(pluginpb.Handshake.MagicCookieKey) == "" || last < 0 || strings.Join(args[:last], " ") != catalog.LoaderCommand {
		return 0, false
	}
	if err := serveLibrary(args[last]); err != nil {
		fmt.Fprintln(p.Stderr, err)
		return exitFailure, true
	}
	return exitDone, true
}

func serveLibrary(path string) error {
	plugin, err := cabi.Load(path)
	if err == nil {
		sdk.Serve(plugin)
	}
	return err
}
