package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/adit-miner/adit/host/internal/state"
)

const (
	sampleTime = time.Second
	// A graph widens from leastSamples to maxSamples as they come, and then scrolls.
	leastSamples = 20
	maxSamples   = 300
	labelWidth   = len("999.99 MH/s")

	blankBraille = '\u2800'
	dotsAcross   = 2
	dotsDown     = 4
)

// brailleDots holds the bit of each dot of a Braille character, by row and column.
var brailleDots = [dotsDown][dotsAcross]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// graph draws rates, of which there is at least one, from zero to the highest. Its last line is an axis.
func graph(rates []float64, title string, width, height int) []string {
	columns, span := max(width-labelWidth-2, 1), max(len(rates), leastSamples)
	top := max(slices.Max(rates), 1)
	var lines []string
	for row, cells := range plot(rates, top, span, columns, height-1) {
		label := ""
		if row == 0 && top > 1 {
			label = state.FormatRate(top)
		}
		lines = append(lines, faint.Render(fmt.Sprintf("%*s │", labelWidth, label))+accent.Render(string(cells)))
	}
	caption := fmt.Sprintf(" %s, last %v ", title, time.Duration(span)*sampleTime)
	return append(lines, faint.Render(fmt.Sprintf("%*d └%s%s", labelWidth, 0, strings.Repeat("─", max(columns-len(caption), 0)), caption)))
}

// plot returns rows of Braille in which a line of dots ends at the right edge, span samples from the left.
func plot(rates []float64, top float64, span, columns, rows int) [][]rune {
	cells := make([][]rune, rows)
	for row := range cells {
		cells[row] = []rune(strings.Repeat(" ", columns))
	}
	previous := -1
	for x := range columns * dotsAcross {
		sample := len(rates) - 1 - (columns*dotsAcross-1-x)*span/(columns*dotsAcross)
		if sample < 0 {
			continue
		}
		y := int(math.Round((1 - rates[sample]/top) * float64(rows*dotsDown-1)))
		if previous < 0 {
			previous = y
		}
		for dot := min(y, previous); dot <= max(y, previous); dot++ {
			cell := &cells[dot/dotsDown][x/dotsAcross]
			*cell = max(*cell, blankBraille) | brailleDots[dot%dotsDown][x%dotsAcross]
		}
		previous = y
	}
	return cells
}
