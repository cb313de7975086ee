package experiment

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
)

// What an experiment's goal may be, beside the name of one of the site's own.
const (
	Purchase = "purchase"
	Click    = "click"
	Money    = "money"
)

const (
	maxOutcomes, maxSessions = 200, 100
	// maxSessionPages keeps a few endless sessions from deciding the result.
	maxSessionPages = 30
	// maxSessionViews are remembered, so that one which arrives late can be put in its place.
	maxSessionViews = 30
	// sameReport is how far apart two sources may date one outcome.
	sameReport = 5 * site.Second
)

// A Participant is what the open experiments remember of one person. Their outcomes
// are kept even before an exposure is known, so events may come in any order.
type Participant struct {
	Exposures []Exposure `json:"exposures,omitempty"`
	Outcomes  []Outcome  `json:"outcomes,omitempty"`
	Latest    site.Time  `json:"latest"`
}

// A moment orders events by their time, and then by their commit.
type moment struct {
	Time     site.Time     `json:"time"`
	Position site.Position `json:"position"`
}

func (m moment) compare(other moment) int {
	return cmp.Or(cmp.Compare(m.Time, other.Time), cmp.Compare(m.Position, other.Position))
}

// An Exposure is a person's first meeting with an experiment.
type Exposure struct {
	moment
	Experiment int64 `json:"experiment"`
	Cell
	Sessions []session `json:"sessions,omitempty"` // only in a hold-out, oldest first
}

type session struct {
	Start site.Time `json:"start"`
	End   site.Time `json:"end"`
	Pages int       `json:"pages"`
	Views []view    `json:"views,omitempty"` // the latest, oldest first
}

type view struct {
	Time site.Time `json:"t"`
	Page uint32    `json:"p"` // a hash
}

func sessionOf(e *site.Event) session {
	return session{e.Time, e.Time, 1, []view{{e.Time, uint32(xxhash.Sum64String(e.Page))}}}
}

// join merges two sessions' views by time, and counts their pages again. Of views at the same time, those of s come first.
func (s session) join(other session) session {
	views := slices.Concat(s.Views, other.Views)
	slices.SortStableFunc(views, func(a, b view) int { return cmp.Compare(a.Time, b.Time) })
	forgotten := s.Pages - pagesIn(s.Views) + other.Pages - pagesIn(other.Views)
	return session{min(s.Start, other.Start), max(s.End, other.End), forgotten + pagesIn(views), views[max(0, len(views)-maxSessionViews):]}
}

// pagesIn leaves out a view of the same page as the one before, which is a reload or another source's report.
func pagesIn(views []view) (pages int) {
	for i, v := range views {
		if i == 0 || v.Page != views[i-1].Page {
			pages++
		}
	}
	return pages
}

// An Outcome is a goal, a line of an order, or a click on a campaign.
type Outcome struct {
	moment
	Type   site.EventType `json:"type"`
	Name   string         `json:"name,omitempty"` // a goal's, or the clicked campaign's
	Value  float64        `json:"value,omitzero"`
	Return bool           `json:"return,omitzero"`
	Order  site.OrderKey  `json:"order,omitzero"`
	Page   uint32         `json:"page,omitzero"` // a hash of the product's
	Source site.Source    `json:"source"`
}

func isOutcome(e *site.Event) bool {
	return e.Type == site.Goal || e.Type == site.Purchase || e.Type == site.Click && e.Variant != ""
}

func outcomeOf(e *site.Event) Outcome {
	o := Outcome{moment: moment{e.Time, e.Position}, Type: e.Type, Value: e.Value, Return: e.Quantity < 0, Order: e.OrderKey(), Source: e.Source}
	switch e.Type {
	case site.Goal:
		o.Name = e.Name
	case site.Click:
		o.Name, _ = e.Variant.Split()
	case site.Purchase:
		o.Page = uint32(xxhash.Sum64String(e.Page))
	}
	return o
}

// repeats reports whether o tells of an outcome that is known: it was read before,
// another source has reported it, or its file was imported again.
func (o *Outcome) repeats(known *Outcome) bool {
	if o.Position == known.Position {
		return true
	}
	if o.Type != known.Type || o.Name != known.Name || o.Return != known.Return || o.Order != known.Order {
		return false
	}
	if o.Source == known.Source {
		return o.Source == site.FromTable && o.Time == known.Time && o.Page == known.Page && o.Value == known.Value
	}
	return o.Order != 0 || o.Page == known.Page && max(o.Time-known.Time, known.Time-o.Time) <= sameReport
}

func (p *Participant) addOutcome(o Outcome) {
	// The owner's word on an order replaces a browser's.
	p.Outcomes = slices.DeleteFunc(p.Outcomes, func(known Outcome) bool {
		return known.Source == site.FromBrowser && o.Source != site.FromBrowser && o.repeats(&known)
	})
	if !slices.ContainsFunc(p.Outcomes, func(known Outcome) bool { return o.repeats(&known) }) {
		p.Outcomes = append(p.Outcomes, o)
	}
	if len(p.Outcomes) > maxOutcomes {
		p.compact()
	}
}

// compact adds up the older outcomes of each kind that no exposure comes between.
func (p *Participant) compact() {
	type kind struct {
		site.EventType
		name      string
		returned  bool
		source    site.Source
		exposures int
	}
	slices.SortFunc(p.Outcomes, func(a, b Outcome) int { return a.compare(b.moment) })
	older, places := len(p.Outcomes)-maxOutcomes/4, map[kind]int{}
	var sums []Outcome
	for _, o := range p.Outcomes[:older] {
		k := kind{o.Type, o.Name, o.Return, o.Source, 0}
		for _, x := range p.Exposures {
			if x.compare(o.moment) < 0 {
				k.exposures++
			}
		}
		o.Value, o.Order = p.worth(&o), 0
		if i, ok := places[k]; ok {
			sums[i].Value += o.Value
		} else if len(sums) < maxOutcomes/2 {
			places[k], sums = len(sums), append(sums, o)
		}
	}
	p.Outcomes = append(sums, p.Outcomes[older:]...)
}

// worth is an outcome's money. A goal that stands for an order whose lines are known adds none.
func (p *Participant) worth(o *Outcome) float64 {
	isLine := func(other Outcome) bool { return other.Type == site.Purchase && other.Order == o.Order }
	if o.Type == site.Goal && o.Order != 0 && slices.ContainsFunc(p.Outcomes, isLine) {
		return 0
	}
	return o.Value
}

func (p *Participant) exposure(experiment int64) *Exposure {
	for i := range p.Exposures {
		if p.Exposures[i].Experiment == experiment {
			return &p.Exposures[i]
		}
	}
	return nil
}

// expose keeps the earlier of two exposures to one experiment, with the sessions of both.
func (p *Participant) expose(x Exposure) {
	known := p.exposure(x.Experiment)
	if known == nil {
		p.Exposures = append(p.Exposures, x)
		return
	}
	if x.compare(known.moment) < 0 {
		known.moment, known.Cell = x.moment, x.Cell
	}
	for _, s := range x.Sessions {
		known.addSession(s)
	}
}

// addSession joins s to the sessions that are no further from it than a session's pause.
func (x *Exposure) addSession(s session) {
	x.Sessions = slices.DeleteFunc(x.Sessions, func(near session) bool {
		if s.Start-near.End > site.SessionGap || near.Start-s.End > site.SessionGap {
			return false
		}
		s = near.join(s)
		return true
	})
	at, _ := slices.BinarySearchFunc(x.Sessions, s, func(a, b session) int { return cmp.Compare(a.Start, b.Start) })
	x.Sessions = slices.Insert(x.Sessions, at, s)
	x.Sessions = x.Sessions[:min(len(x.Sessions), maxSessions)]
}

// handOver moves to a user what their visitor did up to the sign-in that linked the two.
func (p *Participant) handOver(user *Participant, until site.Time) {
	p.Exposures = slices.DeleteFunc(p.Exposures, func(x Exposure) bool {
		if x.Time <= until {
			user.expose(x)
		}
		return x.Time <= until
	})
	p.Outcomes = slices.DeleteFunc(p.Outcomes, func(o Outcome) bool {
		if o.Time <= until {
			user.addOutcome(o)
		}
		return o.Time <= until
	})
	user.Latest = max(user.Latest, min(p.Latest, until))
}

// Empty reports whether there is nothing to remember.
func (p *Participant) Empty() bool { return len(p.Exposures)+len(p.Outcomes) == 0 }
