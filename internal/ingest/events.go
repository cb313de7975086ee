package ingest

import (
	"context"
	"fmt"
	"slices"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/secret"
	"example.com/usher/internal/site"
)

// A Receipt says what became of a batch of events.
type Receipt struct {
	Stored     int `json:"stored"`
	Duplicates int `json:"duplicates" doc:"Events whose id was already known."`

	Withheld secret.Withheld `json:"withheld,omitzero" doc:"By form, the fields whose values were not stored: secrets, and those that the form's rule does not list."`
}

// Record stores a batch of events, whole or not at all. When it returns nil
// they are on disk, and counted in this node's answers. It changes events.
func (d *Door) Record(ctx context.Context, from auth.Grant, events []site.Event) (Receipt, error) {
	if len(events) > site.MaxBatchEvents {
		return Receipt{}, site.Errorf(site.ErrInvalid, "the batch has %d events; the limit is %d", len(events), site.MaxBatchEvents)
	}
	e, now := d.replica.Engine(), site.Now()
	n := normalize.PostedEvents(e.Rules, now, from.Origin)
	n.Resolve = func(address string) string { return e.Resolve(address, from.Access) }
	n.Parameters = d.replica.Current().Campaigns.Parameters
	var withheld secret.Withheld
	for i := range events {
		sent := events[i].Values
		if err := admit(&events[i], &from, n, e.Settings, now); err != nil {
			return Receipt{}, fmt.Errorf("event %d: %w", i+1, err)
		}
		normalize.Scrub(events[i:i+1], e.Settings)
		withheld.Add(events[i].Name, sent, events[i].Values)
	}
	if from.Access != engine.Owner {
		if err := d.cap.apply(from.Sender, events, e.Settings.Site.PublicPerDay, now); err != nil {
			return Receipt{}, err
		}
	}
	links := linksOfForms(events)
	events = slices.DeleteFunc(events, func(e site.Event) bool { return isEmptyForm(e) || e.Type == site.Identify && !e.Links() })
	stored, err := d.store.Events.Append(ctx, append(events, links...))
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{len(stored.Stored) - len(links) + stored.Forms, stored.Duplicates, withheld.Sorted()}
	if n := len(stored.Stored); n > 0 {
		err = d.replica.ObserveUpTo(context.WithoutCancel(ctx), stored.Stored[n-1].Position)
	}
	return receipt, err
}

// linksOfForms repeats what form entries say of who a visitor is. The entries
// are kept apart from other events, and so never reach any node's trails.
func linksOfForms(events []site.Event) (links []site.Event) {
	for i := range events {
		if e := &events[i]; e.Type == site.Form && e.Links() {
			links = append(links, site.Event{Time: e.Time, Type: site.Identify, Source: e.Source, Person: e.Person})
		}
	}
	return links
}

// Refuses says why Record would refuse an event, or returns nil.
func (d *Door) Refuses(from auth.Grant, event site.Event) error {
	e, now := d.replica.Engine(), site.Now()
	return admit(&event, &from, normalize.PostedEvents(e.Rules, now, from.Origin), e.Settings, now)
}

// admit normalizes a posted event, if its sender may say what it says.
func admit(event *site.Event, from *auth.Grant, n *normalize.Events, settings *site.Settings, now site.Time) (err error) {
	if event.Type == site.Mark {
		return site.Errorf(site.ErrInvalid, "marks come only from access logs")
	}
	if event.Person, err = from.Person(event.Person); err != nil {
		return err
	}
	if event.Time, err = from.Time(event.Time, now); err != nil {
		return err
	}
	if event.Type == site.Form && from.Access != engine.Owner && (from.User == "" || settings.Forms.Rules[event.Name].BackEndOnly) {
		return site.Errorf(site.ErrForbidden, "entries of the form %q need the secret key, or a user's token where the settings allow that", event.Name)
	}
	if err := n.Normalize(event); err != nil {
		return err
	}
	event.Source = site.FromBackEnd
	if from.Access != engine.Owner {
		event.Source = site.FromBrowser
		if event.ID != "" {
			// Or anyone could use up the ids that the back end is about to send.
			event.ID = "\x01" + event.ID
		}
	}
	return nil
}

func isEmptyForm(e site.Event) bool { return e.Type == site.Form && len(e.Values) == 0 }
