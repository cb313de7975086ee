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

	Bound   int  // as in session.Input; 0 for none
	Updated bool // as many of the latest events as an update may add are left out of the full training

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
	sessions := session.NewBuilder(d.Pages, nil)
	for i := range d.Events {
		sessions.Add(&d.Events[i])
	}
	for _, p := range sessions.Finish().People {
		people[p.Key] = true
	}
	d.Events = slices.DeleteFunc(d.Events, func(e site.Event) bool { return !e.Nobody() && !e.Links() && !people[e.Key()] })
}

// A server answers as a running site does, from memory.
type server struct {
	*engine.Engine
	links    site.Links // those known at training
	profiles map[site.Person]engine.Profile
}

// serve trains a model on the pages, the users, and the given events and form entries. The events are in order of time.
func (d *Dataset) serve(ctx context.Context, events []site.Event, entries formHistories) (*server, error) {
	s := &server{links: linksOf(events), profiles: map[site.Person]engine.Profile{}}
	m, err := d.train(ctx, events, entries)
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
