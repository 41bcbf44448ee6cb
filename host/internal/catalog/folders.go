package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/adit-miner/adit/sdk"
)

// FilePrefix starts the name of every plugin file. Probing runs a file, so no other is touched.
const FilePrefix = "adit-plugin-"

// UserDir returns the user's plugin folder.
func UserDir() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "adit", "plugins"), err
}

// SystemDir returns the plugin folder of all users.
func SystemDir() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("ProgramFiles"), "adit", "plugins")
	}
	return "/usr/local/lib/adit/plugins"
}

// DefaultDir returns the folder that plugins are installed in. Root installs for all users if adit
// itself is installed for all, since a service does not run as root and cannot see root's folder.
func DefaultDir() (string, error) {
	if executable, _ := os.Executable(); os.Geteuid() == 0 && strings.HasPrefix(realPath(executable), "/usr/") {
		return SystemDir(), nil
	}
	return UserDir()
}

// SearchPath returns the given folders, which must exist, and then the user's, the system's and
// the executable's, each once.
func SearchPath(given []string) ([]string, error) {
	var dirs []string
	for _, dir := range given {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, sdk.Invalidf("--plugin-dir %q is not a folder", dir)
		}
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return nil, fmt.Errorf("--plugin-dir: %w", err)
		}
		dirs = append(dirs, absolute)
	}
	if dir, err := UserDir(); err == nil {
		dirs = append(dirs, dir)
	}
	dirs = append(dirs, SystemDir())
	if executable, err := os.Executable(); err == nil {
		dirs = append(dirs, filepath.Dir(realPath(executable)))
	}

	seen := map[string]bool{}
	return slices.DeleteFunc(dirs, func(dir string) bool {
		again := seen[realPath(dir)]
		seen[realPath(dir)] = true
		// An odd environment can make a default folder relative, to the working directory.
		return again || !filepath.IsAbs(dir)
	}), nil
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// isPluginFile passes over a plugin's backups, signatures and half-written copies, whose names
// have an ending.
func isPluginFile(file string) bool {
	name := PluginName(file)
	return file == FilePrefix+name+kindSuffix(file) && sdk.CheckName(name) == nil
}

// PluginName returns the NAME in a plugin file's name. It leaves a bare NAME as it is.
func PluginName(file string) string {
	return strings.TrimSuffix(strings.TrimPrefix(file, FilePrefix), kindSuffix(file))
}
