package render

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"unicode/utf8"

	"example.com/usher/internal/engine"
)

// Slot is the list that the tag would put in a slot, or "" if it would be empty.
// It is all ASCII, so it fits in a page of any character set.
func Slot(pages []engine.Recommendation) string {
	var items strings.Builder
	for _, p := range pages {
		if link(p.Page, "") == "" {
			continue
		}
		fmt.Fprintf(&items, `<li><a href="%s">%s</a>`, asciiHTML(p.Page), asciiHTML(cmp.Or(p.Title, p.Page)))
		if price := Price(p.Attributes); price != "" {
			fmt.Fprintf(&items, ` <span class="usher-price">%s</span>`, asciiHTML(price))
		}
		if p.Reason != "" {
			fmt.Fprintf(&items, `<small class="usher-reason">%s</small>`, asciiHTML(p.Reason))
		}
		items.WriteString("</li>")
	}
	if items.Len() == 0 {
		return ""
	}
	return `<ul class="usher-list">` + items.String() + "</ul>"
}

func asciiHTML(text string) string {
	var out strings.Builder
	for _, r := range html.EscapeString(oneLine(text)) {
		if r < utf8.RuneSelf {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "&#%d;", r)
		}
	}
	return out.String()
}

// Next lists an answer's likely next pages as suggestions.
func Next(a engine.Answer) []engine.Recommendation {
	pages := make([]engine.Recommendation, len(a.Next))
	for i, p := range a.Next {
		pages[i] = engine.Recommendation{Page: p.Page, Title: p.Title, Score: p.Probability}
	}
	return pages
}
