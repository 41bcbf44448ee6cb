package scaffold

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/adit-miner/adit"
)

const (
	// SDKDir is the folder within a plugin's that holds its copy of the SDK.
	SDKDir = "adit-sdk"
	// noticeFile marks a folder as one that adit wrote, and may replace.
	noticeFile = "README"
	notice     = "This is the SDK of adit %s. Do not edit it: 'adit plugin upgrade' replaces the whole folder.\n"
)

// Upgrade replaces the SDK in a plugin's folder with this program's, and leaves the author's files
// alone except for the requirements in go.mod and go.sum.
func Upgrade(dir, sdkVersion string) error {
	if _, err := os.Stat(filepath.Join(dir, SDKDir, noticeFile)); err != nil {
		return fmt.Errorf("%s is not a folder that 'adit plugin new' made: %w", dir, err)
	}
	return writeSDK(dir, sdkVersion)
}

func writeSDK(dir, sdkVersion string) error {
	sdkFiles, authors := files{noticeFile: fmt.Appendf(nil, notice, sdkVersion)}, files{}
	var err error
	if _, notGo := os.Stat(filepath.Join(dir, "go.mod")); notGo != nil {
		err = sdkFiles.addHeaders()
	} else {
		err = cmp.Or(sdkFiles.add(adit.Source, "sdk", "sdk"), addModuleFiles(sdkFiles, authors, dir))
	}
	if err = cmp.Or(err, sdkFiles.add(adit.Source, "LICENSE", "LICENSE")); err != nil {
		return err
	}
	// The old SDK goes only once the new one is whole.
	final, staging := filepath.Join(dir, SDKDir), filepath.Join(dir, "."+SDKDir+"-new")
	if err := cmp.Or(os.RemoveAll(staging), sdkFiles.write(staging)); err != nil {
		return err
	}
	return cmp.Or(os.RemoveAll(final), os.Rename(staging, final), authors.write(dir))
}

// addHeaders adds adit.h and the kernels' headers. Package gpu includes each of those once by
// itself, but nvcc needs guards.
func (f files) addHeaders() error {
	if err := f.add(adit.Source, "sdk/gpu/include", "."); err != nil {
		return err
	}
	for name, text := range f {
		if base, isHeader := strings.CutSuffix(path.Base(name), ".h"); isHeader {
			f[name] = fmt.Appendf(nil, "#ifndef ADIT_%s_H\n#define ADIT_%[1]s_H\n%s#endif\n", strings.ToUpper(base), text)
		}
	}
	return f.add(adit.Source, "sdk/cabi/adit.h", "adit.h")
}
