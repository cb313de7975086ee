package table

import (
	"iter"
	"slices"
	"strings"

	"example.com/usher/internal/source/jsontree"
)

// A Row is one record. Its cells are trimmed. They share memory with the rows
// around them, so clone what is kept for long.
type Row struct {
	Line    int    // where it starts, counted from 1
	Problem string // why it has no cells, if it could not be split into any
	cells   []string
	parsed  []jsontree.Tree // by cell, in JSON that is read by a selection
	text    string
	*Layout
}

// Cell is the value in one of the schema's columns; "" if the table lacks it.
func (r *Row) Cell(column int) string {
	if index := r.at[column]; index >= 0 && index < len(r.cells) {
		return r.cells[index]
	}
	return ""
}

// Has reports whether the row has a place for one of the schema's columns, filled or not.
func (r *Row) Has(column int) bool { return r.at[column] >= 0 }

// Others yields the name and value of each cell outside the schema's columns.
// A column without a name, such as a data frame's index, is left out.
func (r *Row) Others() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for i, name := range r.names {
			name = strings.TrimPrefix(strings.TrimPrefix(name, "values."), "attributes.") // as the API wraps them
			value := ""
			if i < len(r.cells) {
				value = r.cells[i]
			}
			if name != "" && !slices.Contains(r.at, i) && !yield(name, value) {
				return
			}
		}
	}
}

// Names and Cells are all of the row's, in the file's order. A row may end early.
func (r *Row) Names() []string { return r.names }
func (r *Row) Cells() []string { return r.cells }

// Parsed is the JSON of a cell as far as it has been read already, or nil.
func (r *Row) Parsed(cell int) jsontree.Tree {
	if cell < len(r.parsed) {
		return r.parsed[cell]
	}
	return nil
}

// With returns a row of other cells that stands for the same line of the file.
func (r *Row) With(l *Layout, cells []string) Row {
	return Row{Line: r.Line, text: r.text, cells: cells, Layout: l}
}

// Text is the row as the file has it.
func (r *Row) Text() string {
	if r.text == "" {
		return strings.Join(r.cells, ",")
	}
	return r.text
}

// Clone returns a row that outlasts the next one read.
func (r *Row) Clone() *Row {
	clone := *r
	clone.cells, clone.parsed = slices.Clone(r.cells), nil
	return &clone
}

func (r *Row) reset(line int) {
	r.Line, r.Problem, r.text, r.cells = line, "", "", r.cells[:0]
}

func (r *Row) filled() (cells int) {
	for _, cell := range r.cells {
		if cell != "" {
			cells++
		}
	}
	return cells
}

// IsNull knows how databases, data frames and spreadsheets write a missing value.
func IsNull(cell string) bool {
	switch cell {
	case "", "-", "NULL", "null", `\N`, "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "<NA>", "undefined", "(not set)", "(null)":
		return true
	}
	return false
}
