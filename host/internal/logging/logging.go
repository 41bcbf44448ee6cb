// Package logging makes the host's logger. Everything logged passes through one filter, which
// removes the control characters and passwords that text from pools and plugins may hold.
package logging

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/hashicorp/go-hclog"
)

const (
	// shortestSecret spares the log the masking of placeholders such as the password "x".
	shortestSecret = 4
	// longestText keeps a pool from filling the disk a megabyte at a time.
	longestText = 4096
)

// Options says what is logged, how and where.
type Options struct {
	Level   hclog.Level
	JSON    bool
	NoColor bool
	// File, if named, is appended a copy of every line.
	File string
}

// Log is an [hclog.Logger] behind the filter.
type Log struct {
	hclog.Logger
	options Options
	file    *os.File

	mu             sync.Mutex
	console        console
	toFile, toTail hclog.Logger
	tail           tail
	held           bool
	secrets        []string
}

// New returns a log that writes to a console.
func New(w io.Writer, options Options) (*Log, error) {
	l := &Log{options: options, console: console{writer: w}}
	l.console.log = l.output(w, func() time.Time { return l.console.loggedAt })
	l.toFile, l.toTail = hclog.NewNullLogger(), l.output(&l.tail, time.Now)
	if options.File != "" {
		var err error
		if l.file, err = os.OpenFile(options.File, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
			return nil, fmt.Errorf("opening the log file: %w", err)
		}
		l.toFile = l.output(l.file, time.Now)
	}
	// The front logger writes nothing itself; it hands the lines of all its descendants to Accept.
	front := hclog.NewInterceptLogger(&hclog.LoggerOptions{
		Level:   options.Level,
		Exclude: func(hclog.Level, string, ...any) bool { return true },
	})
	front.RegisterSink(l)
	l.Logger = front
	return l, nil
}

func (l *Log) output(w io.Writer, now func() time.Time) hclog.Logger {
	options := &hclog.LoggerOptions{Output: w, Level: hclog.Trace, JSONFormat: l.options.JSON, TimeFn: now}
	if !l.options.JSON {
		options.TimeFormat = time.DateTime
		if _, isFile := w.(*os.File); isFile && !l.options.NoColor {
			options.Color, options.ColorHeaderOnly = hclog.AutoColor, true
		}
	}
	return hclog.New(options)
}

// Hide masks these passwords from now on, wherever they turn up.
func (l *Log) Hide(secrets ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, secret := range secrets {
		if len(secret) >= shortestSecret && !slices.Contains(l.secrets, secret) {
			l.secrets = append(l.secrets, secret)
		}
	}
	// A secret that is part of another must not break that one up.
	slices.SortFunc(l.secrets, func(a, b string) int { return len(b) - len(a) })
}

// Accept is the filter. It implements [hclog.SinkAdapter].
func (l *Log) Accept(name string, level hclog.Level, message string, args ...any) {
	l.write(false, name, level, message, args)
}

func (l *Log) write(routine bool, name string, level hclog.Level, message string, args []any) {
	if level < l.GetLevel() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	filtered := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case bool, int, int32, int64, uint, uint32, uint64:
			filtered[i] = arg
		case float64:
			filtered[i] = plainNumber(arg)
		default:
			filtered[i] = l.filter(fmt.Sprint(arg))
		}
	}
	message = l.filter(message)
	logTo := func(output hclog.Logger) { output.ResetNamed(Clean(name)).Log(level, message, filtered...) }
	logTo(l.toFile)
	if !routine {
		logTo(l.toTail)
	}
	if !l.held {
		l.console.print(func() { logTo(l.console.log) })
	}
}

// plainNumber restores the integers that a plugin's JSON lines turn into floats. It spells out NaN
// and the infinities, for which hclog would drop all the fields of a JSON line.
func plainNumber(number float64) any {
	switch {
	case math.IsNaN(number) || math.IsInf(number, 0):
		return fmt.Sprint(number)
	case number == float64(int64(number)):
		return int64(number)
	}
	return number
}

// Mask returns the text without the passwords that the log hides.
func (l *Log) Mask(text string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.mask(text)
}

func (l *Log) mask(text string) string {
	for _, secret := range l.secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

func (l *Log) filter(text string) string {
	if text = l.mask(text); len(text) > longestText {
		text = text[:longestText] + "…"
	}
	return Clean(text)
}

// Close waits for the console to take the last line, and closes the log file.
func (l *Log) Close() error {
	l.mu.Lock()
	l.console.flush()
	l.mu.Unlock()
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}

// Clean makes outside text safe to show on one line: line breaks and tabs become spaces, and
// other control characters, those that reorder text among them, are dropped.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsGraphic(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return -1
	}, text)
}
