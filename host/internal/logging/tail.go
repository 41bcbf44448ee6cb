package logging

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
)

// tailLength is more lines than a screen has, and enough to show what led to an exit.
const tailLength = 500

// Line is an entry as the console would show it, without colour or line end.
type Line struct {
	Level hclog.Level
	Text  string
}

// tail keeps the latest lines. The log's lock guards it.
type tail struct {
	lines []Line
	total int
}

func (t *tail) Write(text []byte) (int, error) { return t.LevelWrite(hclog.NoLevel, text) }

// LevelWrite implements [hclog.LevelWriter].
func (t *tail) LevelWrite(level hclog.Level, text []byte) (int, error) {
	t.lines = append(t.last(tailLength-1), Line{level, strings.TrimSuffix(string(text), "\n")})
	t.total++
	return len(text), nil
}

func (t *tail) last(count int) []Line { return t.lines[max(len(t.lines)-count, 0):] }

// Tail returns up to so many of the latest lines, routine ones aside.
func (l *Log) Tail(count int) []Line {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.tail.last(count))
}

// Hold keeps lines off the console, for a view that draws on it. Release prints the latest of them.
func (l *Log) Hold() (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held = true
	before := l.tail.total
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.held = false
		for _, line := range l.tail.last(l.tail.total - before) {
			l.console.print(func() { fmt.Fprintln(l.console.writer, line.Text) })
		}
	}
}

// Routine is Info for what a live view shows better, such as the rate. It stays out of the tail.
func (l *Log) Routine(message string, args ...any) { l.write(true, "", hclog.Info, message, args) }
