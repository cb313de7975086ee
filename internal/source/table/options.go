// Package table reads rows from CSV, xlsx and JSON files as people save them.
package table

import "time"

// Options say what a file cannot say for itself. The zero value suits most files.
type Options struct {
	Encoding   string         // a character set's name; "" is UTF-8
	DateOrder  string         // "dmy" or "mdy"; "" lets the column's own dates decide
	Zone       *time.Location // of times written without one; nil is UTC
	LocalEpoch bool           // epoch times count the clock of Zone, as Matomo's do
	Sheet      string         // of a workbook; "" is the first that has the columns wanted
	// Columns has the file's name for a column, by the Name of a schema and the column's own name.
	Columns map[string]map[string]string
}
