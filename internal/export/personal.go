package export

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// PersonalData is all that is held on one person.
type PersonalData struct {
	Registration *site.User      `json:"registration,omitzero"`
	Segment      *engine.Segment `json:"segment,omitzero"`
	Visitors     []string        `json:"visitors" doc:"Those linked to the user."`
	Users        []string        `json:"-"` // whom a visitor has signed in as
	Events       []HeldEvent     `json:"events"`
	Forms        []HeldEvent     `json:"forms"`
	Mailings     []string        `json:"mailings"`
	Unsubscribed bool            `json:"unsubscribed"`
}

// A HeldEvent is an event as a personal data export shows it.
type HeldEvent struct {
	Time     time.Time      `json:"time"`
	Type     string         `json:"type"`
	Source   string         `json:"source"`
	Visitor  string         `json:"visitor,omitzero"`
	User     string         `json:"user,omitzero"`
	Page     string         `json:"page,omitzero"`
	Referrer string         `json:"referrer,omitzero"`
	Name     string         `json:"name,omitzero" doc:"The words of a query, the name of a goal, form or slot, or a view's campaign parameters."`
	Variant  site.VariantID `json:"variant,omitzero" doc:"A campaign and its variant, as in loans/a."`
	Values   site.Values    `json:"values,omitzero"`
	Value    *float64       `json:"value,omitzero"`
	Quantity float32        `json:"quantity,omitzero"`
	Order    string         `json:"order,omitzero"`
}

func heldEvents(events []site.Event) []HeldEvent {
	held := make([]HeldEvent, len(events))
	for i, e := range events {
		held[i] = HeldEvent{
			e.Time.UTC(), e.Type.String(), e.Source.String(), e.Visitor, e.User, e.Page, e.Referrer, e.Name, e.Variant, e.Values,
			e.OptionalValue(), e.Quantity, e.Order,
		}
	}
	return held
}

// Person returns all that is held on a user or a visitor. The site must be loaded.
func (x *Exporter) Person(ctx context.Context, p site.Person) (PersonalData, error) {
	held, err := x.people.PersonalData(ctx, p)
	if err != nil {
		return PersonalData{}, err
	}
	d := PersonalData{
		Registration: held.User, Visitors: slices.Sorted(maps.Keys(held.Links)),
		Events: heldEvents(held.Events), Forms: heldEvents(held.Forms), Mailings: held.Mailings, Unsubscribed: held.Unsubscribed,
	}
	if p.Visitor != "" {
		users := map[string]bool{held.Links[p.Visitor].User: true}
		for _, e := range held.Events {
			users[e.User] = true
		}
		delete(users, "")
		d.Users = slices.Sorted(maps.Keys(users))
	}
	if held.User != nil || len(held.Events) > 0 {
		profile, _ := x.replica.Profile(ctx, p, false) // the segment can do without
		d.Segment = x.replica.Engine().SegmentOf(&profile)
	}
	return d, nil
}

// Empty reports whether nothing is held.
func (d *PersonalData) Empty() bool {
	return d.Registration == nil && !d.Unsubscribed && len(d.Events)+len(d.Forms)+len(d.Visitors)+len(d.Mailings) == 0
}

// UsersAt lists the users who registered a mail address, without regard to case. It reads them all.
func (x *Exporter) UsersAt(ctx context.Context, email string) (ids []string, err error) {
	_, err = x.people.Users(ctx, 0, func(u site.User) error {
		if strings.EqualFold(u.Email, email) {
			ids = append(ids, u.ID)
		}
		return nil
	})
	return ids, err
}
