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
	header := []string{"rank", "page", "title", "score", "reason", "image", site.Price, site.Currency, site.Brand}
	if input.Pages {
		header = slices.Insert(header, 0, "for_page")
	} else if input.Person {
		header = slices.Insert(header, 0, "user")
	}
	lines, rows := json.NewEncoder(w), newSheet(w, header...) // which writes nothing until it is full or finished
	r.Access, r.Time = engine.Owner, site.Now()
	write := func(subject subjectList) (err error) {
		if subject.Items, err = x.listFor(ctx, e, r, subject); err != nil {
			return err
		} else if asJSON {
			return lines.Encode(subject)
		}
		subject.writeRows(rows)
		return nil
	}
	switch {
	case input.Pages:
		for _, address := range slices.Sorted(slices.Values(e.Listed())) {
			if err == nil && e.Rules.Owns(address) {
				err = write(subjectList{Page: e.Rules.Link(address)})
			}
		}
	case input.Person:
		for u, unread := range x.everyUser(ctx, usersAtOnce) {
			if err = unread; err == nil {
				err = write(subjectList{User: u.ID})
			}
			if err != nil {
				break
			}
		}
	default:
		err = write(subjectList{})
	}
	if asJSON || err != nil {
		return err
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
