package solo

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/adit-miner/adit/host/internal/source"
)

const blockExtension = ".hex"

// savedBlocks is the folder of one node's unanswered blocks, each as submitblock takes it.
type savedBlocks struct{ dir string }

func newSavedBlocks(options source.Options) (savedBlocks, error) {
	root := options.BlockDir
	if root == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return savedBlocks{}, fmt.Errorf("solo mining needs a folder for found blocks, so give --block-dir: %w", err)
		}
		root = filepath.Join(config, "adit", "blocks")
	}
	node := strings.ReplaceAll(options.URL.Address(), ":", "_") // Windows allows no colon in a name.
	return savedBlocks{filepath.Join(root, node)}, nil
}

func (s savedBlocks) path(name string) string { return filepath.Join(s.dir, name+blockExtension) }

// save writes the block whole or not at all, and returns its path.
func (s savedBlocks) save(name, block string) (string, error) {
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return "", err
	}
	partial, err := writeNew(s.dir, "partial", block)
	if err != nil {
		return "", err
	}
	defer os.Remove(partial)
	return s.path(name), os.Rename(partial, s.path(name))
}

// writeNew writes a block to the disk, in a file that is named as by [os.CreateTemp].
func writeNew(dir, pattern, block string) (string, error) {
	file, err := os.CreateTemp(dir, pattern)
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintln(file, block)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// all yields the name and the text of each block that can be read.
func (s savedBlocks) all() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		entries, _ := os.ReadDir(s.dir) // The folder is absent until a block is saved.
		for _, entry := range entries {
			name, isBlock := strings.CutSuffix(entry.Name(), blockExtension)
			if !isBlock {
				continue
			}
			if text, err := os.ReadFile(s.path(name)); err == nil && !yield(name, strings.TrimSpace(string(text))) {
				return
			}
		}
	}
}
