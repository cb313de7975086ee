package records

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"strings"
	"unicode"

	"example.com/usher/internal/source/table"
)

// LooksLikeEvents tells the start of an event table from that of an access log.
// A table with some of the columns counts, so that Events can say which it lacks.
func LooksLikeEvents(head []byte) bool {
	if table.IsWorkbook(head) {
		return true
	}
	head = asciiOf(head)
	rows, err := table.Open(bytes.NewReader(head), eventSchema(), table.Options{})
	if err != nil {
		if lacking, ok := errors.AsType[*table.HeaderError](err); ok {
			return lacking.Matched >= 2 && !bytes.Contains(head, []byte(`":`))
		}
		return table.IsJSONArray(head) // so that Events can say what is wrong with it
	}
	defer rows.Close()
	if rows.Format == "csv" {
		return true
	}
	for {
		row, _ := rows.Next()
		if row == nil {
			return true
		}
		if row.Problem == "" && describesRequest(row) {
			return false
		}
	}
}

// asciiOf lets column names show whatever the character set, and wherever head was cut.
func asciiOf(head []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if r == 0 || r > unicode.MaxASCII {
			return -1
		}
		return r
	}, head)
}

// headRows yields the readable rows at the start of a file, or none if it lacks the schema's columns.
func headRows(head []byte, s *table.Schema) iter.Seq[*table.Row] {
	return func(yield func(*table.Row) bool) {
		rows, err := table.Open(bytes.NewReader(asciiOf(head)), s, table.Options{})
		if err != nil {
			return
		}
		defer rows.Close()
		for row, _ := rows.Next(); row != nil; row, _ = rows.Next() {
			if row.Problem == "" && !yield(row) {
				return
			}
		}
	}
}

// Misplaced says what the start of a file holds and which flag takes it, if
// that is not events. Otherwise it returns "".
func Misplaced(head []byte) string {
	const timed, user, form, page, vaguePage, deed, title, item = 0, 1, 2, 3, 4, 5, 6, 7
	verdict := ""
	for row := range headRows(head, &table.Schema{
		Columns: columns(timeNames, registeredNames, formNames, "page url propertiesurl propertiespath "+plainPageNames, vaguePageNames,
			queryNames+" "+goalNames, "title text", itemNames),
		Needs: [][]int{{user, page}},
	}) {
		isPage := row.Has(page) || row.Has(deed) || strings.HasPrefix(withScheme(row.Cell(vaguePage)), "http") || strings.HasPrefix(row.Cell(vaguePage), "/")
		switch {
		case row.Has(page) && row.Has(title) && !row.Has(timed) && !row.Has(user):
			verdict = "pages, give it with --pages"
		case isPage || row.Has(item) && !row.Has(form):
			return ""
		case row.Has(form) && row.Has(timed):
			verdict = "form entries, give it with --forms"
		default:
			verdict = cmp.Or(verdict, "registrations, give it with --users")
		}
	}
	return verdict
}

// describesRequest looks for what a server logs and an event has not: a status, and a method or a client's address.
func describesRequest(row *table.Row) bool {
	var status, request bool
	for name := range row.Others() {
		key := table.Key(name)
		status = status || strings.Contains(key, "status") || key == "code" || key == "responsecode"
		request = request || strings.HasSuffix(key, "method") || strings.HasSuffix(key, "ip") || strings.HasSuffix(key, "addr") ||
			key == "request" || key == "remote" || key == "client" || key == "clienthost"
	}
	return status && request
}
