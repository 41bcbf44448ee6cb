package catalog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/adit-miner/adit/sdk/client"
)

// LoaderCommand and a path make adit serve a shared object.
const LoaderCommand = "plugin serve"

// kindSuffix returns the ending that marks a plugin file as a shared object or as an executable.
func kindSuffix(path string) string {
	if strings.HasSuffix(path, librarySuffix) {
		return librarySuffix
	}
	return executableSuffix
}

// command returns what serves the plugin in a file, or says why it must not be run.
func command(path string) (client.Command, error) {
	if err := cmp.Or(requireFile(path), checkTrust(path)); err != nil {
		return client.Command{}, err
	}
	command := client.Command{Name: filepath.Base(path), Path: path}
	if kindSuffix(path) != librarySuffix {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o111 == 0 && runtime.GOOS != "windows" {
			return client.Command{}, errors.New("it is not executable; run: " + shellquote.Join("chmod", "+x", path))
		}
		return command, nil
	}
	var err error
	command.Path, err = os.Executable()
	command.Args = append(strings.Fields(LoaderCommand), path)
	return command, err
}

// requireFile keeps adit from waiting on a pipe or reading a device.
func requireFile(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder: name the " + FilePrefix + "NAME file that is built in it")
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	}
	return nil
}

// Open returns the catalog of one file, which may have any name. Nothing about it is cached.
func Open(ctx context.Context, options Options, path string) (*Catalog, error) {
	c := &Catalog{options: options}
	plugin, err := c.open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	c.Plugins = []*Plugin{plugin}
	return c, nil
}

func (c *Catalog) open(ctx context.Context, path string) (*Plugin, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	plugin := &Plugin{Path: path}
	if plugin.Command, err = command(path); err != nil {
		return nil, err
	}
	if err = c.describe(ctx, plugin); err != nil && isMisnamedLibrary(path) {
		err = errors.New("it is a shared object, whose name must end in " + librarySuffix)
	}
	return plugin, err
}

// isMisnamedLibrary explains a failure to run a file such as libfoo.so.1 as a program.
func isMisnamedLibrary(path string) bool {
	content, _ := readPlugin(path)
	return kindSuffix(path) != librarySuffix && bytes.Contains(content, []byte("\x00adit_abi_version\x00"))
}

// attach lists the plugin that waits at [Options.Attach], ahead of the files.
func (c *Catalog) attach(ctx context.Context) {
	if address := c.options.Attach; address != "" {
		plugin := &Plugin{Path: address, Command: client.Command{Attach: address}}
		plugin.Err = c.describe(ctx, plugin)
		c.Plugins = append(c.Plugins, plugin)
	}
}
