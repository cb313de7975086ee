package eval

import (
	"cmp"
	"context"
	"slices"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A Dataset is what an import made of some files. Call Prepare before it is scored.
type Dataset struct {
	Settings site.Settings
	Pages    []site.Page
	Users    []site.User
	Events   []site.Event // all but form entries
	Entries  []site.Event // of forms
	Fields   []string     // of the forms, in the order of their columns

	lineage model.Lineage // of an earlier training
}

// Prepare puts the events and entries in order of time, with ties as they were
// imported. It drops the robots, so that no method learns from them or is asked about them.
func (d *Dataset) Prepare() {
	for _, events := range [][]site.Event{d.Events, d.Entries} {
		slices.SortFunc(events, func(a, b site.Event) int {
			return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Position, b.Position))
		})
	}
	people := map[site.PersonKey]bool{}
	for _, p := range d.history(d.Events, nil).People {
		people[p.Key] = true
	}
	d.Events = slices.DeleteFunc(d.Events, func(e site.Event) bool { return !e.Nobody() && !e.Links() && !people[e.Key()] })
}

func (d *Dataset) history(events []site.Event, links site.Links) *session.History {
	sessions := session.NewBuilder(d.Pages, links)
	for i := range events {
		sessions.Add(&events[i])
	}
	return sessions.Finish()
}

// A server answers as a running site does, from memory.
type server struct {
	*engine.Engine
	links    site.Links // those known at training
	profiles map[site.Person]engine.Profile
}

// serve trains a model on the pages, the users, and the given events and form entries.
func (d *Dataset) serve(ctx context.Context, events []site.Event, entries formHistories) (*server, error) {
	s := &server{links: site.Links{}, profiles: map[site.Person]engine.Profile{}}
	for _, e := range slices.Backward(events) { // so that a visitor's first link stands
		if e.Links() {
			s.links[e.Visitor] = site.Link{User: e.User, Time: e.Time}
		}
	}
	m, _, err := Train(ctx, model.Input{Settings: d.Settings, Pages: d.Pages, Users: d.Users, History: d.history(events, s.links), ScanForms: entries.scan, Lineage: d.lineage})
	if err != nil {
		return nil, err
	}
	m.Trained = m.End
	s.Engine = engine.New(m, &d.Settings)
	for _, user := range d.Users {
		s.profiles[site.Person{User: user.ID}] = engine.Profile{User: user}
	}
	for i := range events {
		s.remember(&events[i])
	}
	return s, nil
}

// observe takes in an event that came after training.
func (s *server) observe(e *site.Event) {
	s.Model.Live.Observe([]site.Event{*e})
	s.remember(e)
}

func (s *server) remember(e *site.Event) {
	if e.Nobody() || e.Type != site.View && !e.Type.IsFeedback() {
		return
	}
	person := s.links.Owner(e)
	p := s.profiles[person]
	if e.Type == site.View {
		p.Views = append(p.Views[max(0, len(p.Views)+1-site.MaxTrailSteps):], engine.View{Time: e.Time, Page: e.Page, Referrer: e.Referrer})
	} else {
		p.Feedback = append(p.Feedback[max(0, len(p.Feedback)+1-site.MaxTrailSteps):], engine.Feedback{Page: e.Page, Interaction: e.Interaction(0)})
	}
	s.profiles[person] = p
}

// personalize asks about a view as the owner's back end would.
func (s *server) personalize(e *site.Event) (engine.Answer, error) {
	profile := s.profiles[s.links.Owner(e)]
	return s.Personalize(&engine.Request{Access: engine.Owner, Person: e.Person, Page: e.Page, Time: e.Time, Limit: listLength}, &profile)
}
