package cli

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/web/setup"
)

// importResult adds up the files of events and of form entries: Events, Duplicates and Skipped come to Lines.
type importResult struct {
	Lines      int            `json:"lines"`
	Events     int            `json:"events"`
	Duplicates int            `json:"duplicates"`
	Skipped    map[string]int `json:"skipped"`

	Pages            int                 `json:"pages"` // new or changed
	Users            int                 `json:"users"`
	Files            []ingest.FileReport `json:"files"`
	Replaced         int                 `json:"replaced,omitzero"` // events and form entries of earlier imports
	ingest.Proposals `json:",inline"`
	Seconds          float64 `json:"seconds"`
}

func newImportResult(files []ingest.FileReport, took time.Duration) importResult {
	r := importResult{Skipped: map[string]int{}, Files: files, Seconds: took.Seconds()}
	for _, f := range files {
		switch f.Kind {
		case "pages":
			r.Pages += f.Events
		case "users":
			r.Users += f.Events
		default:
			r.Lines, r.Events, r.Duplicates = r.Lines+f.Lines, r.Events+f.Events, r.Duplicates+f.Duplicates
			r.Replaced += f.Replaced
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
		what := strings.TrimSuffix(count(f.Lines, "line", "lines")+", "+f.Format, ", ")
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
	if r.Replaced > 0 {
		p.heading("Replaced %s of earlier imports", count(r.Replaced, "event", "events"))
	}
	shown := map[string]bool{}
	for _, f := range r.Files {
		for _, notice := range f.Notices {
			if !shown[notice] {
				shown[notice] = true
				p.heading("Note")
				p.paragraph(notice)
			}
		}
	}
	a.showProposals(p, r.Proposals)
}

func (a *app) showProposals(p printer, r ingest.Proposals) {
	if len(r.Parameters) > 0 {
		p.heading("Query parameters that were dropped, but seem to identify pages")
		for _, parameter := range r.Parameters {
			p.line("  %s?%s=  (%s)", parameter.Path, parameter.Name, count(parameter.Values, "value", "values"))
		}
		p.paragraph("Each of these paths now counts as one page. To tell its pages apart, run this, and then import the same files again:")
		a.showApply(p, "addresses.page_parameters", r.Addresses.PageParameters)
	}
	if len(r.Patterns) > 0 {
		p.heading("Addresses that nearly always have one viewer each")
		for _, pattern := range r.Patterns {
			except := ""
			if len(pattern.Exceptions) > 0 {
				except = "; except " + strings.Join(pattern.Exceptions, ", ")
			}
			p.line("  %s  (%s%s)", pattern.Pattern, count(pattern.Addresses, "address", "addresses"), except)
		}
		p.paragraph("If these are people's private pages, run this. It removes the ids from the database, and treats each pattern as one page:")
		a.showApply(p, "addresses.patterns", r.Addresses.Patterns)
	}
}

// showApply prints the command that sets a list.
func (a *app) showApply(p printer, setting string, list []string) {
	quoted := make([]string, len(list))
	for i, item := range list {
		quoted[i] = strconv.Quote(item)
	}
	p.line("    echo %s | %s", setup.ShellWord(setting+" = ["+strings.Join(quoted, ", ")+"]"), a.command("settings apply"))
}
