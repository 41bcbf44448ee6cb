package logging

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
)

func TestHeldLinesReachTheConsoleLater(t *testing.T) {
	var console strings.Builder
	file := filepath.Join(t.TempDir(), "log")
	log, err := New(&console, Options{Level: hclog.Info, File: file})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	log.Info("before")
	release := log.Hold()
	log.Routine("rate")
	log.Warn("during")
	if tail := log.Tail(5); len(tail) != 2 || tail[1].Level != hclog.Warn || strings.Contains(console.String(), "during") {
		t.Errorf("while held, the tail is %v and the console has %q", tail, &console)
	}
	release()
	if got := console.String(); strings.Count(got, "before") != 1 || !strings.HasSuffix(got, "during\n") || strings.Contains(got, "rate") {
		t.Errorf("the console has %q", got)
	}
	if logged, _ := os.ReadFile(file); strings.Count(string(logged), "\n") != 3 {
		t.Errorf("the file has %q", logged)
	}

	for range 2 * tailLength {
		log.Info("more")
	}
	if kept := len(log.Tail(2 * tailLength)); kept != tailLength {
		t.Errorf("%d lines are kept", kept)
	}
}
