package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/kballard/go-shellquote"

	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/host/internal/scaffold"
	"github.com/adit-miner/adit/sdk"
)

func pluginNewCommand() command {
	language := scaffold.Go
	section := config.Section{Title: "The new plugin", Define: func(f *config.Flags, _ *config.Options) {
		f.Var(config.Parsed(&language, sdk.OneOf(scaffold.Go, scaffold.C, scaffold.CUDA)), "lang", "`LANGUAGE`: go, c or cuda (default go)")
		f.Alias("lang", "language")
	}}
	return command{
		name: "plugin new", synopsis: "NAME --lang go|c|cuda",
		summary: "write the folder of a new plugin",
		details: `Writes the folder NAME: a complete plugin that offers the algorithm NAME, as double SHA-256 to start from.
go builds an executable. c builds a shared object whose kernel adit runs, and cuda, which needs nvcc, one
that drives the GPU itself.`,
		Sections: []config.Section{section}, TakesArgs: true,
		run: func(_ context.Context, in *invocation) error {
			if len(in.options.Args) != 1 {
				return sdk.Invalidf("give one NAME, for the folder, the plugin and its algorithm")
			}
			name := in.options.Args[0]
			if err := scaffold.New(name, scaffold.Plugin{Name: name, Language: language, Adit: ownCommand(), SDKVersion: in.Version}); err != nil {
				return err
			}
			_, err := fmt.Fprintf(in.Stdout, "wrote %s; its README.md says what to edit. Next:\n\tcd %[1]s && make test run\n", name)
			return err
		},
	}
}

// ownCommand returns the shell's word for this program.
func ownCommand() string {
	executable, err := os.Executable()
	if err != nil {
		return "adit"
	}
	onPath, _ := exec.LookPath("adit")
	own, _ := os.Stat(executable)
	if found, err := os.Stat(onPath); err == nil && os.SameFile(own, found) {
		return "adit"
	}
	return shellquote.Join(executable)
}

func pluginUpgradeCommand() command {
	return command{
		name: "plugin upgrade", synopsis: "[FOLDER]",
		summary: "move a plugin's source to this adit's SDK",
		details: `Replaces ` + scaffold.SDKDir + ` in a folder that 'adit plugin new' wrote, by default the current one. Of the
author's own files it changes only go.mod and go.sum, where the SDK requires it.`,
		TakesArgs: true,
		run: func(_ context.Context, in *invocation) error {
			if len(in.options.Args) > 1 {
				return sdk.Invalidf("give one FOLDER at most")
			}
			if err := scaffold.Upgrade(append(in.options.Args, ".")[0], in.Version); err != nil {
				return err
			}
			_, err := fmt.Fprintf(in.Stdout, "the SDK is now that of adit %s; run 'make test'\n", in.Version)
			return err
		},
	}
}
