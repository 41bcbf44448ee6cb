package catalog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
	"github.com/adit-miner/adit/sdk/plugintest/conformance"
)

const (
	// maxPluginSize is several times a plugin that links a GPU vendor's libraries.
	maxPluginSize = 1 << 30
	// knownAnswerTimeout allows for a reference that first builds a cache.
	knownAnswerTimeout = time.Minute
)

// Proof checks the content of a plugin file before it is first run.
type Proof func(content []byte) error

// Install puts a plugin in a folder, under the name that the plugin gives itself. The file appears
// whole or not at all, and only if it meets the proofs and its known answers.
func Install(ctx context.Context, options Options, source, dir string, proofs ...Proof) (*Plugin, error) {
	source, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	content, err := readPlugin(source)
	if err == nil && len(proofs) == 0 {
		// With a proof it does not matter who could have written the file.
		err = checkTrust(source)
	}
	for _, proof := range proofs {
		if err == nil {
			err = proof(content)
		}
	}
	if err != nil {
		return nil, err
	}

	if dir == SystemDir() {
		defer letAllRead()()
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	// The trial is made of the very bytes that are installed, on the file system where they will run.
	staging, err := os.MkdirTemp(dir, ".installing-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(staging)
	c, staged := &Catalog{options: options}, filepath.Join(staging, filepath.Base(source))
	var plugin *Plugin
	if err = writeProgram(staged, bytes.NewReader(content), os.O_SYNC); err == nil {
		plugin, err = c.open(ctx, staged)
	}
	if err == nil {
		err = c.checkKnownAnswers(ctx, plugin, plugin.Algorithms...)
	}
	if err != nil {
		// The operator knows the file by its own path. And whatever the plugin calls invalid, the usage was not.
		return nil, errors.New(strings.ReplaceAll(err.Error(), staged, source))
	}
	installed := filepath.Join(dir, FilePrefix+plugin.Name+kindSuffix(source))
	if err := os.Rename(plugin.Path, installed); err != nil {
		return nil, err
	}
	plugin.Path = installed
	// An earlier version may have been of the other kind.
	_, err = removeFiles(dir, plugin.Name, installed)
	return plugin, err
}

// Remove deletes a plugin of either kind from a folder, and returns the paths deleted.
func Remove(dir, name string) ([]string, error) {
	if err := sdk.CheckName(name); err != nil {
		return nil, err
	}
	return removeFiles(dir, name, "")
}

func removeFiles(dir, name, spared string) (removed []string, err error) {
	for _, suffix := range []string{executableSuffix, librarySuffix} {
		path := filepath.Join(dir, FilePrefix+name+suffix)
		if path == spared {
			continue
		}
		if err := os.Remove(path); err == nil {
			removed = append(removed, path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return removed, err
		}
	}
	return removed, nil
}

func requirePluginFile(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() > maxPluginSize {
		return fmt.Errorf("it is larger than %s", humanize.IBytes(maxPluginSize))
	}
	return requireFile(path)
}

func readPlugin(path string) ([]byte, error) {
	if err := requirePluginFile(path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// copyProgram holds none of the file in memory, where it would outweigh the rest of the host.
func copyProgram(source, path string) error {
	if err := requirePluginFile(source); err != nil {
		return err
	}
	content, err := os.Open(source)
	if err != nil {
		return err
	}
	defer content.Close()
	return writeProgram(path, content, 0)
}

// writeProgram makes a new file, opened with the further flags.
func writeProgram(path string, content io.Reader, flags int) error {
	// A process started meanwhile would hold the file open for a moment, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|flags, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}

func (c *Catalog) checkKnownAnswers(ctx context.Context, plugin *Plugin, algorithms ...sdk.Info) error {
	if len(algorithms) == 0 {
		return errors.New("it offers no algorithm")
	}
	return c.ask(ctx, plugin, knownAnswerTimeout, func(ctx context.Context, process *client.Client) error {
		for _, info := range algorithms {
			if err := conformance.CheckKnownAnswer(ctx, process, info); err != nil {
				return err
			}
		}
		return nil
	})
}
