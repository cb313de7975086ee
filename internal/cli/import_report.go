package cli

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"example.com/usher/internal/service"
)

// importResult adds up the files of events and of form entries: Events, Duplicates and Skipped come to Lines.
type importResult struct {
	Lines      int            `json:"lines"`
	Events     int            `json:"events"`
	Duplicates int            `json:"duplicates"`
	Skipped    map[string]int `json:"skipped"`

	Pages    int                  `json:"pages"` // new or changed
	Users    int                  `json:"users"`
	Files    []service.FileReport `json:"files"`
	Patterns []service.Pattern    `json:"patterns,omitempty"`
	Seconds  float64              `json:"seconds"`
}

func newImportResult(files []service.FileReport, patterns []service.Pattern, took time.Duration) importResult {
	r := importResult{Skipped: map[string]int{}, Files: files, Patterns: patterns, Seconds: took.Seconds()}
	for _, f := range files {
		switch f.Kind {
		case "pages":
			r.Pages += f.Events
		case "users":
			r.Users += f.Events
		default:
			r.Lines, r.Events, r.Duplicates = r.Lines+f.Lines, r.Events+f.Events, r.Duplicates+f.Duplicates
			for reason, lines := range f.Skipped {
				r.Skipped[reason] += lines
			}
		}
	}
	return r
}

func (a *app) showBadLines(r importResult) {
	for _, f := range r.Files {
		for _, bad := range f.Unreadable {
			switch {
			case bad.Number == 0:
				a.messages.line("%s: %s", bad.Text, bad.Why)
			case bad.Text == "":
				a.messages.line("%s:%d: %s", f.Name, bad.Number, bad.Why)
			default:
				a.messages.line("%s:%d: %s: %q", f.Name, bad.Number, bad.Why, bad.Text)
			}
		}
	}
}

func (a *app) showImport(p printer, r importResult) {
	p.line("Read in %.1f s", r.Seconds)
	var files [][]string
	for _, f := range r.Files {
		what := count(f.Lines, "line", "lines") + ", " + f.Format
		if f.Kind == "pages" || f.Kind == "users" {
			what = f.Kind + ": " + number(f.Events) + " new or changed, " + number(f.Duplicates) + " as before"
			if skipped := f.Lines - f.Events - f.Duplicates; skipped > 0 {
				what += ", " + number(skipped) + " skipped"
			}
		}
		files = append(files, []string{f.Name, what})
	}
	p.table("ll", files...)

	if r.Lines > 0 {
		p.heading("Of %s", count(r.Lines, "line", "lines"))
		rows := [][]string{{number(r.Events), "stored"}}
		if r.Duplicates > 0 {
			rows = append(rows, []string{number(r.Duplicates), "stored before"})
		}
		for _, reason := range slices.SortedFunc(maps.Keys(r.Skipped), func(a, b string) int {
			return cmp.Or(r.Skipped[b]-r.Skipped[a], cmp.Compare(a, b))
		}) {
			rows = append(rows, []string{number(r.Skipped[reason]), "skipped: " + reason})
		}
		p.table("rl", rows...)
	}
	for _, f := range r.Files {
		for _, notice := range f.Notices {
			p.heading("Note")
			p.paragraph(notice)
		}
	}
	if len(r.Patterns) > 0 {
		p.heading("Addresses that nearly always have one viewer each")
		for _, pattern := range r.Patterns {
			p.line("  %s  (%s)", pattern.Pattern, count(pattern.Addresses, "address", "addresses"))
		}
		p.paragraph("If these are people's own pages, list them in addresses.patterns (`" + a.command("settings apply") +
			"`). That takes the ids out of the database, and pools what is learned.")
	}
}
