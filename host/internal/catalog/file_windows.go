package catalog

import (
	"fmt"
	"os"
)

const executableSuffix, librarySuffix = ".exe", ".dll"

// identity changes whenever the file does.
func identity(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}

// letAllRead has nothing to do, since new files take their folder's rights.
func letAllRead() (restore func()) { return func() {} }
