//go:build bench && linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// table is a set of measurements with the same columns. A row's full name is TABLE/ROW.
type table struct {
	name    string
	columns []string
	rows    []row
}

type row struct {
	name string
	// measure returns a cell for each column, or an error, or both.
	measure func(context.Context) ([]any, error)
}

// report measures the rows that the options pick, and prints each as soon as it has it.
func (s *suite) report(ctx context.Context, out io.Writer, tables []table) error {
	rows, failed := 0, 0
	for _, t := range tables {
		t.rows = slices.DeleteFunc(t.rows, func(r row) bool { return !s.picks(t.name + "/" + r.name) })
		rows += len(t.rows)
		for i, r := range t.rows {
			if s.list {
				fmt.Fprintln(out, t.name+"/"+r.name)
				continue
			}
			if i == 0 {
				fmt.Fprintf(out, "\n### %s\n\n%s|---|%s\n", t.name, t.line("", t.columns), strings.Repeat("--:|", len(t.columns)))
			}
			cells, err := s.measure(ctx, r)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err != nil {
				failed++
			}
			fmt.Fprint(out, t.line(r.name, cells))
		}
	}
	switch {
	case rows == 0:
		return errors.New("no row is picked: --list names them all")
	case failed > 0:
		return fmt.Errorf("%d of %d rows failed", failed, rows)
	}
	return nil
}

// measure puts a row's error in its last cell.
func (s *suite) measure(ctx context.Context, r row) ([]string, error) {
	limit := s.timeout + time.Duration((s.rateSeconds+max(s.miningSeconds, s.searchSeconds))*float64(time.Second))
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("not done after %s", limit))
	defer cancel()
	values, err := r.measure(ctx)
	cells := make([]string, max(len(values), 1))
	for i, value := range values {
		cells[i] = fmt.Sprint(value)
	}
	if err != nil {
		cells[len(cells)-1] += " FAILED: " + err.Error()
	}
	return cells, err
}

// line pads the cells, so that the table can be read as plain text too.
func (t table) line(name string, cells []string) string {
	const leastWidth = 7
	nameWidth := 0
	for _, r := range t.rows {
		nameWidth = max(nameWidth, len(r.name))
	}
	padded := []string{fmt.Sprintf("%-*s", nameWidth, name)}
	for i, cell := range cells {
		cell = strings.ReplaceAll(strings.Join(strings.Fields(cell), " "), "|", `\|`)
		padded = append(padded, fmt.Sprintf("%*s", max(len(t.columns[i]), leastWidth), cell))
	}
	return "| " + strings.Join(padded, " | ") + " |\n"
}

// These types are cells that know their unit.
type (
	rate      float64
	ratio     float64
	seconds   float64
	megabytes uint64
)

const unknown = "-"

func (r rate) String() string {
	value, prefix := humanize.ComputeSI(float64(r))
	return fmt.Sprintf("%.4g %sH/s", value, prefix)
}

func (r ratio) String() string     { return fmt.Sprintf("%.1f%%", 100*r) }
func (s seconds) String() string   { return fmt.Sprintf("%.2f s", float64(s)) }
func (b megabytes) String() string { return fmt.Sprintf("%.0f MB", float64(b)/1e6) }
