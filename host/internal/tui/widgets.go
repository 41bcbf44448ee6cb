package tui

import (
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/logging"
)

// The colours are the terminal's own, so that they suit a light theme and a dark one.
var (
	plain  = lipgloss.NewStyle()
	strong = plain.Bold(true)
	faint  = plain.Faint(true)
	accent = plain.Foreground(lipgloss.Cyan)
	good   = plain.Foreground(lipgloss.Green)
	warn   = plain.Foreground(lipgloss.Yellow)
	bad    = plain.Foreground(lipgloss.Red)
)

const barWidth = 20

// Header is what tops every scene.
type Header struct{ Version, Host string }

// Log returns up to so many of the latest lines.
type Log func(count int) []logging.Line

func (h Header) draw(width int, note string) string {
	left := accent.Bold(true).Render("adit") + " " + faint.Render(h.Version) + "  " + logging.Clean(h.Host)
	right := faint.Render(note + "  ·  q quits")
	return left + strings.Repeat(" ", max(width-lipgloss.Width(left+right), 2)) + right
}

// fill adds the log's latest lines, as far as there is room.
func (l Log) fill(lines []string, width, height int) []string {
	room := height - len(lines) - 1
	if room < 1 {
		return lines
	}
	lines = append(lines, faint.Render(strings.Repeat("─", width)))
	for _, line := range l(room) {
		stamp, rest, _ := strings.Cut(line.Text, " [")
		_, message, _ := strings.Cut(rest, "]")
		style := plain
		switch line.Level {
		case hclog.Warn:
			style, message = warn, "warning: "+strings.TrimSpace(message)
		case hclog.Error:
			style, message = bad, "error: "+strings.TrimSpace(message)
		}
		lines = append(lines, faint.Render(stamp[max(len(stamp)-len(time.TimeOnly), 0):])+" "+style.Render(strings.TrimSpace(message)))
	}
	return lines
}

func progressBar(fraction float64) string {
	done := int(fraction * barWidth)
	return accent.Render(strings.Repeat("█", done)) + faint.Render(strings.Repeat("░", barWidth-done)) + percent(fraction)
}

func percent(fraction float64) string { return fmt.Sprintf(" %3.0f%%", 100*fraction) }

// mishaps colours a count that ought to be 0, unless it is.
func mishaps(count uint64, style lipgloss.Style, suffix string) string {
	if count == 0 {
		style = faint
	}
	return style.Render(fmt.Sprint(count, suffix))
}
