package service

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// A Dossier is all that is held on one person.
type Dossier struct {
	Registration *site.User      `json:"registration,omitzero"`
	Segment      *engine.Segment `json:"segment,omitzero"`
	Visitors     []string        `json:"visitors" doc:"Those linked to the user."`
	Events       []HeldEvent     `json:"events"`
	Forms        []HeldEvent     `json:"forms"`
	Mailings     []string        `json:"mailings"`
	Unsubscribed bool            `json:"unsubscribed"`
}

// A HeldEvent is an event as a dossier shows it.
type HeldEvent struct {
	Time     time.Time   `json:"time"`
	Type     string      `json:"type"`
	Source   string      `json:"source"`
	Visitor  string      `json:"visitor,omitzero"`
	User     string      `json:"user,omitzero"`
	Page     string      `json:"page,omitzero"`
	Referrer string      `json:"referrer,omitzero"`
	Name     string      `json:"name,omitzero" doc:"The words of a query, or the name of a goal, form or slot."`
	Values   site.Values `json:"values,omitzero"`
	Value    *float64    `json:"value,omitzero"`
	Quantity float32     `json:"quantity,omitzero"`
	Order    string      `json:"order,omitzero"`
}

// Dossier returns all that is held on a user or a visitor. A visitor's needs the secret key.
func (c Caller) Dossier(ctx context.Context, p site.Person) (_ Dossier, err error) {
	if p.User != "" || c.Access != engine.Owner {
		p.Visitor = ""
		if p.User, err = c.user(p.User); err != nil {
			return Dossier{}, err
		}
	}
	if c.Access != engine.Owner {
		// Only imports, and an earlier version, can have stored so much.
		if bytes, err := c.Site.store.FormBytes(ctx, p.User); err != nil {
			return Dossier{}, err
		} else if bytes > 2*site.MaxUserFormBytes {
			return Dossier{}, site.Errorf(site.ErrForbidden, "the user has over %d MiB of form entries, which is the limit without the secret key", 2*site.MaxUserFormBytes>>20)
		}
	}
	held, err := c.Site.store.Dossier(ctx, p)
	if err != nil {
		return Dossier{}, err
	}
	d := Dossier{
		Registration: held.User, Visitors: slices.Sorted(maps.Keys(held.Links)),
		Events: heldEvents(held.Events), Forms: heldEvents(held.Forms), Mailings: held.Mailings, Unsubscribed: held.Unsubscribed,
	}
	if held.User != nil || len(held.Events) > 0 {
		profile := c.Site.profile(ctx, p)
		d.Segment = c.Site.Engine().SegmentOf(&profile)
	}
	return d, nil
}

func heldEvents(events []site.Event) []HeldEvent {
	held := make([]HeldEvent, len(events))
	for i, e := range events {
		held[i] = HeldEvent{
			e.Time.UTC(), e.Type.String(), e.Source.String(), e.Visitor, e.User, e.Page, e.Referrer, e.Name, e.Values,
			e.OptionalValue(), e.Quantity, e.Order,
		}
	}
	return held
}
