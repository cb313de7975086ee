package dashboard

import (
	"errors"
	"io"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/export"
	"example.com/usher/internal/site"
)

// shownEvents is how many of a person's latest events and form entries are listed. The export has all.
const shownEvents = 30

type peopleView struct {
	*call
	Dossier         *export.PersonalData // nil if nothing is held, or nobody was asked for
	Latest, Entries []export.HeldEvent
}

// person is whom the request's body names.
func (c *call) person() site.Person {
	if c.Posted("as") == "visitor" {
		return site.Person{Visitor: c.Posted("id")}
	}
	return site.Person{User: c.Posted("id")}
}

func people(c *call) error {
	v := peopleView{call: c}
	if c.person().Nobody() {
		return c.render("people", v)
	}
	d, err := c.Site.AsOwner().PersonalData(c.ctx, c.person())
	switch {
	case errors.Is(err, site.ErrInvalid):
		c.fail(err)
	case err != nil:
		return err
	case d.Registration != nil || d.Unsubscribed || len(d.Events)+len(d.Forms)+len(d.Visitors)+len(d.Mailings) > 0:
		v.Dossier, v.Latest, v.Entries = &d, latest(d.Events), latest(d.Forms)
	}
	return c.render("people", v)
}

func latest(events []export.HeldEvent) []export.HeldEvent {
	slices.SortStableFunc(events, func(a, b export.HeldEvent) int { return b.Time.Compare(a.Time) })
	return events[:min(len(events), shownEvents)]
}

func exportPerson(c *call) error {
	d, err := c.Site.AsOwner().PersonalData(c.ctx, c.person())
	if err != nil {
		return err
	}
	return c.download("person.json", "application/json", func(w io.Writer) error {
		out := json.NewEncoder(w)
		out.SetIndent("", "  ")
		return out.Encode(d)
	})
}

func erase(c *call) (string, error) {
	_, err := c.Site.Erase(c.ctx, c.person())
	return "people?done=erased", err
}
