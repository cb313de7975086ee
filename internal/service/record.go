package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/site"
)

// A Receipt says what became of a batch of events.
type Receipt struct {
	Stored     int `json:"stored"`
	Duplicates int `json:"duplicates" doc:"Events whose id was already known."`

	Withheld forms.Withheld `json:"withheld,omitzero" doc:"By form, the fields whose values were not stored: secrets, and those that the form's rule does not list."`
}

// Record stores a batch of events, whole or not at all. When it returns nil
// they are on disk, and counted in this node's answers. It changes events.
func (c Caller) Record(ctx context.Context, events []site.Event) (Receipt, error) {
	if len(events) > site.MaxBatchEvents {
		return Receipt{}, site.Errorf(site.ErrInvalid, "the batch has %d events; the limit is %d", len(events), site.MaxBatchEvents)
	}
	s, now := c.Site, site.Now()
	e := s.Engine()
	var withheld forms.Withheld
	for i := range events {
		sent := events[i].Values
		if err := c.prepare(&events[i], e, now); err != nil {
			return Receipt{}, fmt.Errorf("event %d: %w", i+1, err)
		}
		withheld.Add(events[i].Name, sent, events[i].Values)
	}
	if c.Access != engine.Owner {
		if err := s.limits.cap.apply(c.sender, events, e.Settings.Site.PublicPerDay, now); err != nil {
			return Receipt{}, err
		}
	}
	links := linksOfForms(events)
	events = slices.DeleteFunc(events, func(e site.Event) bool { return isEmptyForm(e) || e.Type == site.Identify && !e.Links() })
	stored, err := s.store.Append(ctx, append(events, links...))
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{len(stored.Stored) - len(links) + stored.Forms, stored.Duplicates, withheld.Sorted()}
	s.service.metrics.events.Add(float64(receipt.Stored))
	if n := len(stored.Stored); n > 0 {
		err = s.observeUpTo(context.WithoutCancel(ctx), stored.Stored[n-1].Position)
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
func (c Caller) Refuses(event site.Event) error {
	return c.prepare(&event, c.Site.Engine(), site.Now())
}

// prepare turns an event as it was sent into what may be stored.
func (c Caller) prepare(event *site.Event, e *engine.Engine, now site.Time) (err error) {
	if event.Type == site.Mark {
		return site.Errorf(site.ErrInvalid, "marks come only from access logs")
	}
	if event.Person, err = c.person(event.Person); err != nil {
		return err
	}
	if event.Time, err = c.time(event.Time, now); err != nil {
		return err
	}
	if event.Type == site.Form && c.Access != engine.Owner && (c.User == "" || e.Settings.Forms.Rules[event.Name].BackEndOnly) {
		return site.Errorf(site.ErrForbidden, "entries of the form %q need the secret key, or a user's token where the settings allow that", event.Name)
	}
	if err := place(event, e.Rules); err != nil {
		return err
	}
	if err := event.Check(now); err != nil {
		return err
	}
	scrub(event, e.Settings)
	event.Source = site.FromBackEnd
	if c.Access != engine.Owner {
		event.Source = site.FromBrowser
		if event.ID != "" {
			// Or anyone could use up the ids that the back end is about to send.
			event.ID = "\x01" + event.ID
		}
	}
	return nil
}

// place gives an event its canonical addresses. A view of a search's results is a query.
func place(event *site.Event, rules *site.AddressRules) error {
	if event.Type == site.Query {
		event.Name = site.CleanQuery(event.Name)
	}
	if event.Referrer != "" {
		event.Referrer = rules.Local(event.Referrer, event.Page)
	}
	if event.Page == "" {
		return nil
	}
	page, search, err := rules.Canonical(event.Page)
	if event.Page = page; search != "" && (event.Type == site.View || event.Type == site.Query) {
		event.Type, event.Name = site.Query, cmp.Or(event.Name, search)
	}
	return err
}

// scrub takes out of an event what must never be stored.
func scrub(event *site.Event, settings *site.Settings) {
	if event.Type == site.Form {
		event.Values = site.DropClientAddresses(forms.Scrub(event.Values, settings.Forms.Rules[event.Name]))
	}
	if event.Type == site.Query && isSecret("query", event.Name) {
		event.Name = "(withheld)"
	}
	event.Page, event.Referrer = withoutSecret(event.Page), withoutSecret(event.Referrer)
}

// withoutSecret drops the parameters of an address if they hold a card number or the like.
func withoutSecret(address string) string {
	const shortestCard = 13
	if path, query, _ := strings.Cut(address, "?"); len(query) > shortestCard && isSecret("query", strings.ReplaceAll(query, "+", " ")) {
		return path
	}
	return address
}

func isSecret(field, value string) bool {
	return value != "" && len(forms.Scrub(site.Values{field: value}, site.FormRule{})) == 0
}

func scrubAll(events []site.Event, settings *site.Settings) {
	for i := range events {
		scrub(&events[i], settings)
	}
}

func isEmptyForm(e site.Event) bool { return e.Type == site.Form && len(e.Values) == 0 }
