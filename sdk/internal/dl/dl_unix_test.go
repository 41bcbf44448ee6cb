//go:build unix

package dl

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestFailureNamesItsOwnLibrary(t *testing.T) {
	dir := t.TempDir()
	var openers sync.WaitGroup
	for i := range 16 {
		openers.Go(func() {
			absent := filepath.Join(dir, fmt.Sprintf("absent%d.so", i))
			for range 2000 {
				if _, err := Open(absent); !strings.Contains(fmt.Sprint(err), absent) {
					t.Errorf("opening %s: %q", absent, err)
					return
				}
			}
		})
	}
	openers.Wait()
}
