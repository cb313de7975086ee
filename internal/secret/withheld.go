package secret

import (
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// Withheld names, by form, the fields whose values Scrub dropped.
type Withheld map[string][]string

// Add notes the fields of an entry that had a value and were not kept.
func (w *Withheld) Add(form string, sent, kept site.Values) {
	for field, value := range sent {
		if kept[field] == "" && strings.TrimSpace(value) != "" {
			if *w == nil {
				*w = Withheld{}
			}
			(*w)[form] = append((*w)[form], field)
		}
	}
}

// Sorted puts each form's fields in order, once each.
func (w Withheld) Sorted() Withheld {
	for form, fields := range w {
		slices.Sort(fields)
		w[form] = slices.Compact(fields)
	}
	return w
}
