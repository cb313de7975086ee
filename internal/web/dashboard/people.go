package dashboard

import (
	"errors"
	"io"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/export"
	"example.com/usher/internal/site"
)

// shownEvents is how many of a person's latest events and form entries are listed, and how many users of one mail address.
const shownEvents = 30

type peoplePage struct {
	*call
	Found           []foundPerson
	Latest, Entries []export.HeldEvent // if just one was found
}

// A foundPerson is someone on whom anything is held.
type foundPerson struct {
	site.Person
	export.PersonalData
}

// person is whom the request's body names.
func (c *call) person() site.Person {
	if c.Posted("as") == "visitor" {
		return site.Person{Visitor: c.Posted("id")}
	}
	return site.Person{User: c.Posted("id")}
}

// findPeople takes what was typed for the chosen kind of id, or else for the other kind, or else for a mail address.
func (c *call) findPeople() ([]foundPerson, error) {
	asked := c.person()
	for _, p := range []site.Person{asked, {User: asked.Visitor, Visitor: asked.User}} {
		if found, err := c.heldOn(p); err != nil || found != nil {
			return found, err
		}
	}
	if !strings.Contains(c.Posted("id"), "@") {
		return nil, nil
	}
	ids, err := c.Site.Export.UsersAt(c.ctx, c.Posted("id"))
	if err != nil {
		return nil, err
	}
	var users []site.Person
	for _, id := range ids[:min(len(ids), shownEvents)] {
		users = append(users, site.Person{User: id})
	}
	return c.heldOn(users...)
}

func (c *call) heldOn(people ...site.Person) (found []foundPerson, err error) {
	for _, p := range people {
		d, err := c.Site.AsOwner().PersonalData(c.ctx, p)
		if err != nil {
			return nil, err
		} else if !d.Empty() {
			found = append(found, foundPerson{p, d})
		}
	}
	return found, nil
}

func showPeople(c *call) (err error) {
	v := peoplePage{call: c}
	if !c.person().Nobody() {
		v.Found, err = c.findPeople()
	}
	if errors.Is(err, site.ErrInvalid) {
		c.fail(err)
	} else if err != nil {
		return err
	}
	if len(v.Found) == 1 {
		v.Latest, v.Entries = latest(v.Found[0].Events), latest(v.Found[0].Forms)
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
	removed, err := c.Site.Erase(c.ctx, c.person())
	switch {
	case err == nil && !removed.Held:
		return "", site.Errorf(site.ErrNotFound, "nothing was left to erase")
	case c.person().User == "":
		return "people?done=erased-visitor", err
	}
	return "people?done=erased", err
}
