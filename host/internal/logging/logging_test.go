package logging

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
)

func TestOutsideTextStaysOnOneCleanLine(t *testing.T) {
	const hostile = "a\x1b[2J\x07\u009b\u202e\r\nb hunter2"
	for _, asJSON := range []bool{false, true} {
		var console strings.Builder
		file := filepath.Join(t.TempDir(), "log")
		log, err := New(&console, Options{Level: hclog.Info, JSON: asJSON, File: file})
		if err != nil {
			t.Fatal(err)
		}
		log.Hide("x", "hunt", "hunter2")
		log.Named("pool").With("said", hostile).Warn(hostile, hostile, errors.New(hostile), "max", 7e9, "rate", math.NaN())
		log.Debug("below the level")
		if err := log.Close(); err != nil {
			t.Fatal(err)
		}

		line := strings.TrimSuffix(console.String(), "\n")
		if strings.Count(line, "a[2J  b ***") != 4 || Clean(line) != line || strings.Contains(line, "er2") || !strings.Contains(line, "max") || !strings.Contains(line, "7000000000") {
			t.Errorf("logged %q", line)
		}
		var fields struct{ Max int64 }
		if asJSON && (json.Unmarshal([]byte(line), &fields) != nil || fields.Max != 7e9) {
			t.Errorf("not the JSON wanted: %s", line)
		}
		if copied, _ := os.ReadFile(file); strings.Count(string(copied), "a[2J  b ***") != 4 {
			t.Errorf("the file has %q", copied)
		}
	}
}

func TestLevelReachesDerivedLoggers(t *testing.T) {
	var console strings.Builder
	log, _ := New(&console, Options{Level: hclog.Warn})
	derived := log.With("device", 0)
	derived.Info("before")
	log.SetLevel(hclog.Info)
	derived.Info(strings.Repeat("after", longestText))
	if text := console.String(); strings.Contains(text, "before") || !strings.Contains(text, "after") || len(text) > longestText+100 {
		t.Errorf("logged %d bytes: %.100q", len(text), text)
	}
}
