package diskcache

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDamageReadsAsAMiss(t *testing.T) {
	dir := Dir(filepath.Join(t.TempDir(), "new"))
	if err := dir.Store("entry", []byte("content")); err != nil {
		t.Fatal(err)
	}
	if data, found := dir.Load("entry"); !found || string(data) != "content" {
		t.Fatalf("loaded %q, %v", data, found)
	}
	file := filepath.Join(string(dir), "entry")
	whole, _ := os.ReadFile(file)
	for _, damaged := range [][]byte{nil, whole[:len(whole)-1], append([]byte{'C'}, whole[1:]...), make([]byte, checksumSize)} {
		if err := os.WriteFile(file, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if data, found := dir.Load("entry"); found {
			t.Errorf("%q loaded as %q", damaged, data)
		}
	}
}

func TestKeyKeepsItsPartsApart(t *testing.T) {
	if Key("k", "ab", "c") == Key("k", "a", "bc") {
		t.Error("two lists of parts share a key")
	}
}
