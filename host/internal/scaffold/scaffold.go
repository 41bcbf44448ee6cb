// Package scaffold writes the folder of a new plugin, and renews the copy of the SDK within it.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/adit-miner/adit/sdk"
)

// The languages that a plugin can start in.
const (
	Go   = "go"
	C    = "c"
	CUDA = "cuda"
)

// The files in templates end in .tmpl, which hides them from the go command.
//
//go:embed all:templates
var templates embed.FS

// parts lists the templates that make each language's folder, and where in it they go.
var parts = map[string][]struct{ from, to string }{
	Go:   {{"go", "."}, {"portable", "kernels"}},
	C:    {{"c", "."}, {"native", "."}, {"portable", "."}},
	CUDA: {{"cuda", "."}, {"native", "."}},
}

// Plugin is what to write.
type Plugin struct {
	Name, Language string
	// Adit is the shell's word for the adit program, which the Makefile calls.
	Adit string
	// SDKVersion is that program's version.
	SDKVersion string
}

// files maps slash-separated paths to their content.
type files map[string][]byte

// New writes the plugin's folder, which must be empty or not exist.
func New(dir string, p Plugin) error {
	if err := sdk.CheckName(p.Name); err != nil {
		return err
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists already", dir)
	}
	made := files{}
	for _, part := range parts[p.Language] {
		if err := made.add(templates, "templates/"+part.from, part.to); err != nil {
			return err
		}
	}
	// make reads a dollar and a hash sign even within the shell's quotes.
	forMake := strings.NewReplacer("$", "$$", "#", `\#`).Replace(p.Adit)
	fill := strings.NewReplacer("@NAME@", p.Name, "@ADIT@", forMake)
	for name, content := range made {
		made[name] = []byte(fill.Replace(string(content)))
	}
	if err := made.write(dir); err != nil {
		return err
	}
	return writeSDK(dir, p.SDKVersion)
}

// add copies a file or a tree, without its tests, to a place among the files.
func (f files) add(source fs.FS, from, to string) error {
	return fs.WalkDir(source, from, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		f[path.Join(to, strings.TrimSuffix(strings.TrimPrefix(name, from), ".tmpl"))], err = fs.ReadFile(source, name)
		return err
	})
}

func (f files) write(dir string) error {
	for name, content := range f {
		file := filepath.Join(dir, filepath.FromSlash(name))
		// Never writable by the group, or adit would refuse the plugin that is built here.
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
