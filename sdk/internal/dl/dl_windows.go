package dl

import (
	"fmt"

	"golang.org/x/sys/windows"
)

// Open loads a library by path, or by name from the system's folders and never the working one.
func Open(library string) (uintptr, error) {
	handle, err := windows.LoadLibraryEx(library, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", library, err)
	}
	return uintptr(handle), nil
}

// Symbol returns the address of a symbol in an open library.
func Symbol(handle uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(handle), name)
}

// GoString copies a C string. A null pointer gives "".
func GoString(text *byte) string { return windows.BytePtrToString(text) }
