//go:build unix

package catalog

import (
	"fmt"

	"golang.org/x/sys/unix"
)

const executableSuffix, librarySuffix = "", ".so"

// identity changes whenever the file does. It has the change time because packages and copies
// set the modification time as they like.
func identity(path string) (string, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return fmt.Sprint(stat.Dev, stat.Ino, stat.Size, stat.Mtim, stat.Ctim), err
}

// letAllRead keeps a strict umask from hiding new files from other users.
func letAllRead() (restore func()) {
	previous := unix.Umask(0o022)
	return func() { unix.Umask(previous) }
}
