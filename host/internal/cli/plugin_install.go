package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/kballard/go-shellquote"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/sdk"
)

const installTitle = "Installing"

// destination is the plugin folder that install and remove work on.
type destination struct{ system bool }

func (d *destination) section() config.Section {
	return config.Section{Title: installTitle, Define: func(f *config.Flags, _ *config.Options) {
		f.BoolVar(&d.system, "system", false, "use the plugin folder of all users, "+catalog.SystemDir())
	}}
}

func (d *destination) dir(options *config.Options) (string, error) {
	switch {
	case d.system:
		return catalog.SystemDir(), nil
	case len(options.PluginDirs) > 0:
		return filepath.Abs(options.PluginDirs[0])
	}
	return catalog.DefaultDir()
}

// installation holds the flags of "adit plugin install".
type installation struct {
	destination
	checksum       catalog.Proof
	key, signature *string
}

func pluginInstallCommand() command {
	var i installation
	// An empty value, as from an unset shell variable, must not pass for a flag that was left out.
	given := config.Optional(func(text string) (string, error) { return text, nil })
	section := config.Section{Title: installTitle, Define: func(f *config.Flags, _ *config.Options) {
		f.Var(config.Parsed(&i.checksum, catalog.SHA256Proof), "sha256", "refuse the file unless this `HEX` is its SHA-256")
		f.Var(config.Parsed(&i.key, given), "minisign-key", "refuse the file unless it is signed by this public `KEY`, or the one in this file")
		f.Var(config.Parsed(&i.signature, given), "signature", "the minisign signature's `FILE` (default: PATH.minisig)")
		f.Alias("minisign-key", "minisign", "pubkey")
	}}
	return command{
		name: "plugin install", synopsis: "PATH [--sha256 HEX] [--minisign-key KEY]",
		summary: "check a plugin and put it where adit finds it",
		details: `Copies the plugin to the user's plugin folder, or the first --plugin-dir, if it passes its known answers.
For root, an adit under /usr takes the system's folder, which its service reads. A running adit moves over
to the plugin. A plugin is native code that runs with your rights: install only one that you trust.`,
		Sections: []config.Section{section, i.section()}, TakesArgs: true,
		run: i.run,
	}
}

func (i *installation) run(ctx context.Context, in *invocation) error {
	if len(in.options.Args) != 1 {
		return sdk.Invalidf("give the PATH of one plugin file")
	}
	source := in.options.Args[0]
	proofs, proofsErr := i.proofs(source)
	dir, dirErr := i.dir(in.options)
	if err := cmp.Or(proofsErr, dirErr); err != nil {
		return err
	}
	installed, err := catalog.Install(ctx, catalog.Options{Log: in.log}, source, dir, proofs...)
	if err != nil {
		return fmt.Errorf("%s is not installed: %w", source, err)
	}
	if plugins, err := in.discover(ctx, in.options); err == nil {
		for _, info := range installed.Algorithms {
			if first, found := plugins.Offering(info.Name()); found && first.Plugin.Path != installed.Path {
				in.log.Warn(fmt.Sprintf("%s is shadowed by %s, which comes earlier in the search order", info.Name(), first.Plugin.Path))
			}
		}
	}
	return table{{fmt.Sprintf("installed %s %s as %s", installed.Name, installed.Version, installed.Path)}}.write(in.Stdout)
}

func (i *installation) proofs(source string) ([]catalog.Proof, error) {
	var proofs []catalog.Proof
	if i.checksum != nil {
		proofs = append(proofs, i.checksum)
	}
	if i.key == nil {
		if i.signature != nil {
			return nil, sdk.Invalidf("--signature needs --minisign-key")
		}
		return proofs, nil
	}
	signed, err := catalog.MinisignProof(*i.key, *cmp.Or(i.signature, new(source+".minisig")))
	return append(proofs, signed), err
}

func pluginRemoveCommand() command {
	var d destination
	return command{
		name: "plugin remove", synopsis: "NAME",
		summary: "delete an installed plugin",
		details: `Deletes the plugin from the folder that 'adit plugin install' would put it in. A running adit moves to the
next plugin that offers its algorithm, and without one mines on until it is stopped.`,
		Sections: []config.Section{d.section()}, TakesArgs: true,
		run: d.runRemove,
	}
}

func (d *destination) runRemove(ctx context.Context, in *invocation) error {
	if len(in.options.Args) != 1 {
		return sdk.Invalidf("give the NAME of one plugin; 'adit plugin list' shows them")
	}
	name := catalog.PluginName(in.options.Args[0])
	dir, err := d.dir(in.options)
	if err != nil {
		return err
	}
	removed, err := catalog.Remove(dir, name)
	for _, path := range removed {
		fmt.Fprintln(in.Stdout, "removed", path)
	}
	if err != nil || len(removed) > 0 {
		return err
	}
	hint := ""
	if plugins, err := in.discover(ctx, in.options); err == nil {
		for _, plugin := range plugins.Plugins {
			if hint == "" && plugin.Name == name {
				hint = fmt.Sprintf("; to delete %s, run: %s", plugin.Path, shellquote.Join("adit", "plugin", "remove",
					catalog.PluginName(filepath.Base(plugin.Path)), "--plugin-dir", filepath.Dir(plugin.Path)))
			}
		}
	}
	return fmt.Errorf("no plugin %s is installed in %s%s", name, dir, hint)
}
