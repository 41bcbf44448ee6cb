package gpu

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/adit-miner/adit/sdk/gpu/driver"
)

//go:embed include/*.h
var headers embed.FS

// Source is a kernel source file and what it includes.
type Source struct {
	// Files holds Main, and beside it the PTX that package _ptxgen makes of it: for kernels/x.cl,
	// kernels/x.sm61.ptx and any for newer cards.
	Files fs.FS
	Main  string
	// Include is searched for `#include "NAME"` after Main's folder, and before the SDK's headers.
	Include []fs.FS
}

var includeLine = regexp.MustCompile(`^\s*#\s*include\s+"([^"]+)"`)

// Text returns the source with each included file in place of the first line that names it.
// Headers therefore need no guards, and must not be included conditionally.
func (s Source) Text() (string, error) {
	own, err := fs.Sub(s.Files, path.Dir(s.Main))
	if err != nil {
		return "", err
	}
	builtIn, _ := fs.Sub(headers, "include")
	folders := slices.Concat([]fs.FS{own}, s.Include, []fs.FS{builtIn})

	var text strings.Builder
	seen := map[string]bool{}
	var expand func(name string) error
	expand = func(name string) error {
		seen[name] = true
		content, err := readFirst(folders, name)
		if err != nil {
			return err
		}
		// Compilers then report errors by the author's files and lines.
		fmt.Fprintf(&text, "#line 1 %q\n", name)
		plain := strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n")
		for number, line := range strings.Split(plain, "\n") {
			match := includeLine.FindStringSubmatch(line)
			if match == nil {
				text.WriteString(line + "\n")
				continue
			}
			if !seen[match[1]] {
				if err := expand(match[1]); err != nil {
					return fmt.Errorf("%s:%d: %w", name, number+1, err)
				}
			}
			fmt.Fprintf(&text, "#line %d %q\n", number+2, name)
		}
		return nil
	}
	err = expand(path.Base(s.Main))
	return text.String(), err
}

func readFirst(folders []fs.FS, name string) ([]byte, error) {
	for _, folder := range folders {
		if content, err := fs.ReadFile(folder, name); err == nil {
			return content, nil
		}
	}
	return nil, fmt.Errorf("no kernel source %q", name)
}

// Stamp returns the comment by which PTX names the text that it was compiled from.
func Stamp(text string) string {
	return fmt.Sprintf("// source sha256 %x", sha256.Sum256([]byte(text)))
}

// PTXName returns the file that holds the source's PTX for a compute capability, such as "61".
func (s Source) PTXName(capability string) string {
	return strings.TrimSuffix(s.Main, path.Ext(s.Main)) + ".sm" + capability + ".ptx"
}

// Program gathers the source for a driver. PTX of another text is left out, so that an edited
// kernel is never shadowed by an old build of it.
func (s Source) Program() (driver.Program, error) {
	text, err := s.Text()
	if err != nil {
		return driver.Program{}, err
	}
	program := driver.Program{Name: path.Base(s.Main), Text: text, PTX: map[int][]byte{}}
	names, err := fs.Glob(s.Files, s.PTXName("[0-9]*"))
	if err != nil {
		return driver.Program{}, err
	}
	for _, name := range names {
		ptx, err := fs.ReadFile(s.Files, name)
		if err != nil {
			return driver.Program{}, err
		}
		capability, err := strconv.Atoi(strings.TrimPrefix(path.Ext(strings.TrimSuffix(name, ".ptx")), ".sm"))
		if err == nil && bytes.Contains(ptx, []byte(Stamp(text))) {
			program.PTX[capability] = ptx
		}
	}
	return program, nil
}
