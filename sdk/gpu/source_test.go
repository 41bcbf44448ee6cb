package gpu

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

func TestIncludesAreExpandedOnceInSearchOrder(t *testing.T) {
	source := Source{
		Main:    "k/main.cl",
		Files:   fstest.MapFS{"k/main.cl": file("\ufeff#include \"a.h\"\r\n#include \"b.h\"\r\nmain"), "k/a.h": file("#include \"b.h\"\nown a")},
		Include: []fs.FS{fstest.MapFS{"a.h": file("shadowed"), "b.h": file("#include \"portable.h\"\nshared b")}},
	}
	text, err := source.Text()
	if err != nil {
		t.Fatal(err)
	}
	for part, want := range map[string]int{"own a": 1, "shared b": 1, "#define NO_UNROLL": 1, "shadowed": 0, "\r": 0, "#line 3 \"main.cl\"\nmain": 1} {
		if got := strings.Count(text, part); got != want {
			t.Errorf("%q occurs %d times, want %d", part, got, want)
		}
	}
	source.Include = nil
	if _, err := source.Text(); err == nil || !strings.Contains(err.Error(), `a.h:1: no kernel source "b.h"`) {
		t.Errorf("a missing header gave %v", err)
	}
}

func TestPTXOfAnotherTextIsLeftOut(t *testing.T) {
	files := fstest.MapFS{"k.cl": file("kernel")}
	source := Source{Files: files, Main: "k.cl"}
	text, _ := source.Text()
	files["k.sm61.ptx"], files["k.sm80.ptx"] = file(Stamp(text)), file(Stamp("an older kernel"))
	program, err := source.Program()
	if err != nil || len(program.PTX) != 1 || program.PTX[61] == nil {
		t.Errorf("got %v and %v, want only the PTX for 6.1", program.PTX, err)
	}
}
