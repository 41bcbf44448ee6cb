package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// copies is a folder of this process's own, within one that all hosts with the same cache share.
// Its lock tells a later host whether the owner is alive.
type copies struct {
	dir  string
	lock *flock.Flock
}

// newFolder returns an empty folder for one copy. The first call makes this process's folder in parent.
func (c *copies) newFolder(parent string) (string, error) {
	if c.lock == nil {
		if err := c.claim(parent); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(c.dir, "")
}

// claim also clears away what killed hosts have left.
func (c *copies) claim(parent string) error {
	if parent == "" {
		return errors.New("there is no cache folder")
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	// Without this lock, a folder could be cleared between its making and its locking.
	all := flock.New(filepath.Join(parent, "lock"))
	if err := all.Lock(); err != nil {
		return err
	}
	defer all.Close()
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if other := lockedCopies(filepath.Join(parent, entry.Name())); other.lock != nil {
			other.remove()
		}
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return err
	}
	if *c = lockedCopies(dir); c.lock == nil {
		return errors.New("cannot lock " + dir)
	}
	return nil
}

// lockedCopies has no lock if another process holds it.
func lockedCopies(dir string) copies {
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, _ := lock.TryLock(); !locked {
		return copies{}
	}
	return copies{dir, lock}
}

// lost reports whether something else has deleted the folder.
func (c *copies) lost() bool {
	if c.lock == nil {
		return false
	}
	_, err := os.Stat(c.lock.Path())
	return errors.Is(err, fs.ErrNotExist)
}

func (c *copies) remove() {
	if c.lock != nil {
		_ = c.lock.Close()
		_ = os.RemoveAll(c.dir)
	}
	*c = copies{}
}
