package client

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/hashicorp/go-hclog"
)

// quietLogger demotes go-plugin's own lines, whose news the calls' errors carry anyway. The
// plugin's lines come through Named, and keep their level.
type quietLogger struct{ hclog.Logger }

func (l quietLogger) Debug(message string, args ...any) { l.Trace(message, args...) }
func (l quietLogger) Info(message string, args ...any)  { l.Trace(message, args...) }
func (l quietLogger) Warn(message string, args ...any)  { l.Trace(message, args...) }
func (l quietLogger) Error(message string, args ...any) { l.Trace(message, args...) }

func (l quietLogger) Named(name string) hclog.Logger {
	if name == "stdio" { // another part of go-plugin
		return l
	}
	return pluginLogger(l)
}

// pluginLogger removes the second timestamp that go-plugin appends to a relayed line.
type pluginLogger struct{ hclog.Logger }

func (l pluginLogger) Debug(message string, args ...any) { l.relay(hclog.Debug, message, args) }
func (l pluginLogger) Info(message string, args ...any)  { l.relay(hclog.Info, message, args) }
func (l pluginLogger) Warn(message string, args ...any)  { l.relay(hclog.Warn, message, args) }
func (l pluginLogger) Error(message string, args ...any) { l.relay(hclog.Error, message, args) }

func (l pluginLogger) relay(level hclog.Level, message string, args []any) {
	if n := len(args); n >= 2 && args[n-2] == "timestamp" {
		args = args[:n-2]
	}
	l.Log(level, message, args...)
}

// lastWords keeps the line of a plugin's standard error that best explains its death: the first
// line of a crash report, or else the last line that was not a log entry.
type lastWords struct {
	mu      sync.Mutex
	line    string
	crashed bool
}

// Write relies on go-plugin writing each line in one call.
func (w *lastWords) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if text := bytes.TrimSpace(line); len(text) > 0 && text[0] != '{' && !w.crashed {
		w.line = fmt.Sprintf("%.400s", text)
		for _, prefix := range []string{"panic: ", "fatal error: ", "SIG"} {
			w.crashed = w.crashed || bytes.HasPrefix(text, []byte(prefix))
		}
	}
	return len(line), nil
}

func (w *lastWords) suffix() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.line == "" {
		return ""
	}
	return ": " + w.line
}
