//go:build unix

package dl

import (
	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Open loads a library by path, or by name from the system's search path.
func Open(library string) (uintptr, error) {
	return purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

// Symbol returns the address of a symbol in an open library.
func Symbol(handle uintptr, name string) (uintptr, error) { return purego.Dlsym(handle, name) }

// GoString copies a C string. A null pointer gives "".
func GoString(text *byte) string { return unix.BytePtrToString(text) }
