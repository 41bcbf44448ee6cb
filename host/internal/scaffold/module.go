package scaffold

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/adit-miner/adit"
)

//go:generate sh modules.sh

// sdkModules names those that the SDK imports, on any system.
//
//go:embed modules.txt
var sdkModules string

// sdkModFile returns adit's go.mod without what only the host needs.
func sdkModFile() (*modfile.File, error) {
	text, err := adit.Source.ReadFile("go.mod")
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return nil, err
	}
	needed := strings.Fields(sdkModules)
	file.SetRequire(slices.DeleteFunc(slices.Clone(file.Require), func(r *modfile.Require) bool { return !slices.Contains(needed, r.Mod.Path) }))
	for _, tool := range file.Tool {
		err = cmp.Or(err, file.DropTool(tool.Path))
	}
	file.Cleanup()
	return file, err
}

// addModuleFiles makes a module of the SDK, and brings the author's up to what that requires. With
// every version and checksum in place, the first build needs no "go mod tidy".
func addModuleFiles(sdkFiles, authors files, dir string) error {
	ours, err := sdkModFile()
	if err := cmp.Or(err, sdkFiles.add(adit.Source, "go.sum", "go.sum")); err != nil {
		return err
	}
	sdkFiles["go.mod"] = modfile.Format(ours.Syntax)
	text, modErr := os.ReadFile(filepath.Join(dir, "go.mod"))
	sums, sumErr := os.ReadFile(filepath.Join(dir, "go.sum"))
	if errors.Is(sumErr, fs.ErrNotExist) {
		sumErr = nil
	}
	theirs, parseErr := modfile.Parse(filepath.Join(dir, "go.mod"), text, nil)
	if err := cmp.Or(modErr, sumErr, parseErr); err != nil {
		return err
	}
	if err := raiseRequirements(theirs, ours); err != nil {
		return err
	}
	lines := bytes.FieldsFunc(slices.Concat(sums, []byte("\n"), sdkFiles["go.sum"]), func(r rune) bool { return r == '\n' || r == '\r' })
	slices.SortFunc(lines, bytes.Compare)
	authors["go.sum"] = append(bytes.Join(slices.CompactFunc(lines, bytes.Equal), []byte("\n")), '\n')
	authors["go.mod"], err = theirs.Format()
	return err
}

// raiseRequirements never lowers a version that the author has chosen.
func raiseRequirements(theirs, ours *modfile.File) error {
	for _, need := range ours.Require {
		at := slices.IndexFunc(theirs.Require, func(r *modfile.Require) bool { return r.Mod.Path == need.Mod.Path })
		if at < 0 {
			theirs.AddNewRequire(need.Mod.Path, need.Mod.Version, true)
		} else if semver.Compare(theirs.Require[at].Mod.Version, need.Mod.Version) < 0 {
			if err := theirs.AddRequire(need.Mod.Path, need.Mod.Version); err != nil {
				return err
			}
		}
	}
	theirs.SetRequireSeparateIndirect(theirs.Require)
	theirs.Cleanup()
	if theirs.Go == nil || version.Compare("go"+theirs.Go.Version, "go"+ours.Go.Version) < 0 {
		return theirs.AddGoStmt(ours.Go.Version)
	}
	return nil
}
