// Package diskcache keeps data that can be made again. Entries are written atomically and carry
// a checksum, so that processes can share a folder and a damaged entry reads as a missing one.
package diskcache

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
)

const checksumSize = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Dir is a cache folder. The empty Dir stores nothing.
type Dir string

// Key returns an entry name that starts with kind and depends on every part.
func Key(kind string, parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%s-%x", kind, sum[:16])
}

// Load returns an entry, or false if it is missing or damaged.
func (d Dir) Load(name string) ([]byte, bool) {
	if d == "" {
		return nil, false
	}
	content, err := os.ReadFile(filepath.Join(string(d), name))
	if err != nil {
		return nil, false
	}
	return Unseal(content)
}

// Unseal returns the data within the whole content of an entry's file, or false if it is damaged.
func Unseal(content []byte) ([]byte, bool) {
	size := len(content) - checksumSize
	if size <= 0 || binary.LittleEndian.Uint32(content[size:]) != crc32.Checksum(content[:size], castagnoli) {
		return nil, false
	}
	return content[:size], true
}

// Store writes an entry, replacing any of that name.
func (d Dir) Store(name string, data []byte) error {
	if d == "" {
		return nil
	}
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(string(d), name+".*.tmp")
	if err != nil {
		return err
	}
	_, dataErr := file.Write(data)
	_, sumErr := file.Write(binary.LittleEndian.AppendUint32(nil, crc32.Checksum(data, castagnoli)))
	if err = errors.Join(dataErr, sumErr, file.Close()); err == nil {
		err = os.Rename(file.Name(), filepath.Join(string(d), name))
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
