package store

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"example.com/usher/internal/site"
)

// PersonalData is all that is held on one person.
type PersonalData struct {
	User         *site.User // nil without a registration
	Unsubscribed bool
	Links        site.Links
	Events       []site.Event // by time
	Forms        []site.Event // by form, then time
	Mailings     []string     // those sent to them
}

// PersonalData gathers what is held on p's user and on p's visitor. It leaves out
// what the user's linked visitors did afterwards, which may be someone else's.
func (s *People) PersonalData(ctx context.Context, p site.Person) (PersonalData, error) {
	if err := checkSomebody(p); err != nil {
		return PersonalData{}, err
	}
	d := PersonalData{Links: site.Links{}}
	for _, id := range []site.Person{{User: p.User}, {Visitor: p.Visitor}} {
		found, err := s.all.Events.trace(ctx, id, everyBlock, math.MaxInt)
		if err != nil {
			return PersonalData{}, err
		}
		maps.Copy(d.Links, found.Links)
		d.Events = append(d.Events, found.Events...)
	}
	slices.SortFunc(d.Events, byTime)
	d.Events = slices.CompactFunc(d.Events, func(a, b site.Event) bool { return a.Position == b.Position })

	c := s.db.reader(ctx)
	registered, err := s.registration(c, p.User)
	if err == nil {
		d.User, d.Unsubscribed = &registered.User, registered.Unsubscribed
	} else if !errors.Is(err, site.ErrNotFound) {
		return PersonalData{}, err
	}
	if err := s.all.Forms.eachEntryOf(c, p.User, func(_ formRow, e site.Event) { d.Forms = append(d.Forms, e) }); err != nil {
		return PersonalData{}, err
	}
	d.Mailings, err = list[string](c.query(`SELECT mailing FROM mailed WHERE site = $1 AND user_id = $2 ORDER BY mailing`, s.id, p.User))
	return d, err
}
