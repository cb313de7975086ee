package records

import (
	"bytes"
	"errors"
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
	// Column names are ASCII, so they show whatever the character set and wherever head was cut.
	head = bytes.Map(func(r rune) rune {
		if r == 0 || r > unicode.MaxASCII {
			return -1
		}
		return r
	}, head)
	rows, err := table.Open(bytes.NewReader(head), eventSchema(), table.Options{})
	if err != nil {
		var lacking *table.HeaderError
		return errors.As(err, &lacking) && lacking.Matched >= 2 && !bytes.Contains(head, []byte(`":`))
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
