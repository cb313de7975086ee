package export

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// A subjectList is a list with the page or user that it is for.
type subjectList struct {
	Page  string                  `json:"page,omitzero"`
	User  string                  `json:"user,omitzero"`
	Items []engine.Recommendation `json:"items"`
}

// Recommendations writes a request's list for every page if it goes by pages, for every user if it goes
// by the person, and otherwise once: as CSV, or as JSON lines. Since the result is meant
// to be shown, it has only public attributes. The site must be loaded.
func (x *Exporter) Recommendations(ctx context.Context, w io.Writer, r engine.Request, asJSON bool) error {
	e := x.replica.Engine()
	input, err := e.InputOf(r.List)
	if err != nil {
		return err
	}
	subjects, header := []subjectList{{}}, []string{"rank", "page", "title", "score", "reason", "image", site.Price, site.Currency, site.Brand}
	switch {
	case input.Pages:
		subjects, header = nil, append([]string{"for_page"}, header...)
		for _, address := range slices.Sorted(slices.Values(e.Listed())) {
			if e.Rules.Owns(address) {
				subjects = append(subjects, subjectList{Page: e.Rules.Link(address)})
			}
		}
	case input.Person:
		users, err := x.everyUser(ctx)
		if err != nil {
			return err
		}
		subjects, header = nil, append([]string{"user"}, header...)
		for _, u := range users {
			subjects = append(subjects, subjectList{User: u.ID})
		}
	}
	lines, rows := json.NewEncoder(w), newSheet(w, header...) // which writes nothing until it is full or finished
	r.Access, r.Time = engine.Owner, site.Now()
	for _, subject := range subjects {
		if subject.Items, err = x.listFor(ctx, e, r, subject); err != nil {
			return err
		}
		if !asJSON {
			subject.writeRows(rows)
		} else if err := lines.Encode(subject); err != nil {
			return err
		}
	}
	if asJSON {
		return nil
	}
	return rows.finish()
}

func (x *Exporter) listFor(ctx context.Context, e *engine.Engine, r engine.Request, subject subjectList) ([]engine.Recommendation, error) {
	if r.Person.User = subject.User; subject.Page != "" {
		r.Pages = []string{subject.Page}
	}
	profile, err := x.replica.Profile(ctx, r.Person, false)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	list, err := e.Recommend(&r, &profile)
	for i, item := range list.Items {
		list.Items[i].Attributes = item.Attributes.Only(func(a site.Attribute) bool { return e.IsPublic(a.Name) })
		if !e.IsPublic(engine.OwnID) {
			list.Items[i].ID = ""
		}
	}
	return list.Items, err
}

func (l *subjectList) writeRows(s sheet) {
	for i, item := range l.Items {
		cells := []string{strconv.Itoa(i + 1), item.Page, item.Title, strconv.FormatFloat(item.Score, 'f', -1, 64), item.Reason, item.Image}
		for _, name := range []string{site.Price, site.Currency, site.Brand} {
			cells = append(cells, item.Attributes.Get(name).String())
		}
		if subject := l.Page + l.User; subject != "" {
			cells = slices.Insert(cells, 0, subject)
		}
		s.row(cells...)
	}
}
