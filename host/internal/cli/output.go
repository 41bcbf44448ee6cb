package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/adit-miner/adit/host/internal/logging"
)

// table is rows of cells, which may hold text from plugins and pools.
type table [][]string

func (t *table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = fmt.Sprint(cell)
	}
	*t = append(*t, row)
}

// write makes one write, so that no line of the log lands within a row.
func (t table) write(w io.Writer) error {
	var text bytes.Buffer
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range t {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = logging.Clean(cell)
		}
		fmt.Fprintln(columns, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	_ = columns.Flush() // a Buffer does not fail
	_, err := text.WriteTo(w)
	return err
}

// print writes a command's result: the value with --json, and otherwise the table.
func (in *invocation) print(value any, t table) error {
	if !in.options.JSON {
		return unlessHungUp(in.Stdout, t.write(in.Stdout))
	}
	return unlessHungUp(in.Stdout, json.NewEncoder(in.Stdout).Encode(value))
}

// stopIfBroken makes a pipe stop the command once its reader has gone. Other outputs stay as they
// are, so that a terminal is known for one.
func stopIfBroken(w io.Writer, stop context.CancelCauseFunc) io.Writer {
	if hasMode(w, os.ModeNamedPipe) {
		return pipe{w, stop}
	}
	return w
}

func hasMode(w io.Writer, mode os.FileMode) bool {
	file, isFile := w.(*os.File)
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&mode != 0
}

type pipe struct {
	io.Writer
	stop context.CancelCauseFunc
}

func (p pipe) Write(data []byte) (int, error) {
	n, err := p.Writer.Write(data)
	if err != nil {
		p.stop(err)
	}
	return n, err
}

// dash stands in for an empty cell.
func dash(cell string) string { return cmp.Or(cell, "-") }
