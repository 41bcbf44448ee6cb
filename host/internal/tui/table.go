package tui

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

const (
	gap = "  "
	// leastElastic is as much of a name as tells two apart.
	leastElastic = 12
)

type column struct {
	title string
	right bool
	// An elastic column is cut short in a narrow terminal.
	elastic bool
	// If that is not enough, columns are left out, the most spare first. One of 0 always stays.
	spare int
}

// table returns a line of titles and a line for each row.
func table(columns []column, rows [][]string, width int) []string {
	titles := make([]string, len(columns))
	for i, c := range columns {
		titles[i] = faint.Render(c.title)
	}
	rows = append([][]string{titles}, rows...)
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], lipgloss.Width(cell))
		}
	}
	fit(columns, widths, width)

	lines := make([]string, len(rows))
	for at, row := range rows {
		var cells []string
		for i, cell := range row {
			if widths[i] == 0 {
				continue
			}
			cell = ansi.Truncate(cell, widths[i], "…")
			padding := strings.Repeat(" ", widths[i]-lipgloss.Width(cell))
			if columns[i].right {
				cells = append(cells, padding+cell)
			} else {
				cells = append(cells, cell+padding)
			}
		}
		lines[at] = strings.TrimRight(strings.Join(cells, gap), " ")
	}
	return lines
}

// fit narrows the widths to a total, with 0 for a column that is left out.
func fit(columns []column, widths []int, total int) {
	elastic := slices.IndexFunc(columns, func(c column) bool { return c.elastic })
	for {
		excess, sparest := -total-len(gap), 0
		for i, width := range widths {
			if width > 0 {
				excess += width + len(gap)
				if columns[i].spare > columns[sparest].spare {
					sparest = i
				}
			}
		}
		slack := max(widths[elastic]-leastElastic, 0)
		if excess <= slack || columns[sparest].spare == 0 {
			widths[elastic] -= min(max(excess, 0), slack)
			// The last resort is the first column, so that a long URL does not push out a pool's state.
			widths[0] -= max(min(excess-slack, widths[0]-leastElastic), 0)
			return
		}
		widths[sparest] = 0
	}
}
