package table

import (
	"strings"

	"github.com/go-json-experiment/json"
)

// List reads a cell of several values: a JSON array, or text divided by bars,
// semicolons or line breaks, and by commas if it has none of those.
func List(cell string) []string {
	var items []string
	if !strings.HasPrefix(cell, "[") || json.Unmarshal([]byte(cell), &items) != nil {
		separators, quotes := "|;\n", ""
		if !strings.ContainsAny(cell, separators) {
			separators = ","
		}
		if n := len(cell) - 1; n > 0 && (cell[0] == '[' && cell[n] == ']' || cell[0] == '{' && cell[n] == '}') {
			cell, quotes = cell[1:n], `'"` // as Python and PostgreSQL print lists
		}
		items = strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(separators, r) })
		for i, item := range items {
			items[i] = strings.Trim(strings.TrimSpace(item), quotes)
		}
	}
	var kept []string
	for _, item := range items {
		if item = strings.TrimSpace(item); item != "" {
			kept = append(kept, item)
		}
	}
	return kept
}
