//go:build unix

package dl

import (
	"runtime"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Open loads a library by path, or by name from the system's search path.
func Open(library string) (uintptr, error) {
	// purego asks for the reason of a failure in a second call, and the system keeps it by thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

// Symbol returns the address of a symbol in an open library.
func Symbol(handle uintptr, name string) (uintptr, error) { return purego.Dlsym(handle, name) }

// GoString copies a C string. A null pointer gives "".
func GoString(text *byte) string { return unix.BytePtrToString(text) }
