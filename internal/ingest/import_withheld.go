package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/usher/internal/source"
)

// withheld counts, by field, the values of a file that were not stored.
type withheld map[string]int

func (w withheld) count(sent, kept map[string]string) {
	for field := range sent {
		if kept[field] == "" {
			w[field]++
		}
	}
}

// tell adds a notice that names the fields, the most often withheld first.
func (w withheld) tell(report *source.Report, opening string) {
	const shown = 20
	if len(w) == 0 {
		return
	}
	fields := slices.SortedFunc(maps.Keys(w), func(a, b string) int { return cmp.Or(w[b]-w[a], cmp.Compare(a, b)) })
	for i, field := range fields {
		fields[i] = fmt.Sprintf("%s (%d)", field, w[field])
	}
	report.Notices = append(report.Notices, opening+": "+source.FirstFew(fields, shown)+".")
}
