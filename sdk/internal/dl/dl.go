// Package dl binds C libraries at run time, so that building needs neither them nor cgo.
package dl

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
)

// Bind opens a library and fills in api, a pointer to a struct of functions whose `symbol` tags
// name them. The library stays loaded.
func Bind(library string, api any) error {
	handle, err := Open(library)
	if err != nil {
		return err
	}
	for field, function := range reflect.ValueOf(api).Elem().Fields() {
		address, err := Symbol(handle, field.Tag.Get("symbol"))
		if err != nil {
			return fmt.Errorf("%s lacks %s", library, field.Tag.Get("symbol"))
		}
		purego.RegisterFunc(function.Addr().Interface(), address)
	}
	return nil
}

// String returns the text in a buffer that a C function has filled.
func String(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(bytes.TrimSpace(text))
}
