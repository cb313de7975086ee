// Package traffic sums up a site's traffic for its owner: who came and where
// they went. It is computed once, in training, so that
// showing it costs nothing. Days and hours are those of UTC.
package traffic

import (
	"cmp"

	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Input is what a Summary is finished with.
type Input struct {
	History *session.History
	// Links lists the pages that a page links to, menus included. Where it is nil
	// or lists none, the steps that people took from the page stand for its links.
	Links func(site.PageID) []site.PageID
	// Finds reports whether a search finds a catalogue page. Nil means that there is no catalogue.
	Finds func(query string) bool
}

// A Model is an immutable summary. Its lists are cut short, with the largest first.
// All but Recent are for the owner's eyes only: they may name private pages and searches.
type Model struct {
	Totals  Totals
	Sources session.Sources
	Days    []Traffic // every day from the first to the last, oldest first
	Hours   []Traffic // likewise, but only for a history of up to a week

	Pages   []PageCount // by views
	Entries []PageCount // by the sessions that start there

	Slots []Slot
	Goals []Count

	Searches   []Count // by people
	Unanswered []Count // those that find nothing
	Recent     []Count // those that anyone may see: lately made by 5 people or more, and finding a page

	// The patterns are those of the sessions from PatternsSince on, which is 0 for all.
	PatternsSince site.Time
	Paths         []Pattern // forward paths: the most frequent of each length
	Groups        []Pattern // pages viewed in one session, in any order: likewise
	IndexPages    []IndexPage
}

// listLength is where lists of pages, goals, slots and searches are cut.
const listLength = 100

// A Summary sums up people, in time linear in what they did. It can be stored by gob.
type Summary struct {
	Traffic trafficTally
	Pages   pageTally
	Actions actionTally
	Slots   slots
	people  int
}

// NewSummary begins one for a history that ends at the given time. Its caller goes through the history, so that others can share that pass.
func NewSummary(end site.Time) *Summary {
	return &Summary{
		Traffic: trafficTally{Days: newSeries(site.Day), Hours: newSeries(site.Hour)},
		Actions: actionTally{end - recentSpan, counter{}, counter{}, counter{}},
		Slots:   slots{},
	}
}

// Add counts one of a history's Everyone, given the sign 1. With -1 it takes out someone whom it has counted.
func (s *Summary) Add(p *session.Person, sign int) {
	s.people++
	who := person{s.people, sign}
	if p.Nobody {
		who.number = nobody
	}
	s.Traffic.add(who, p)
	s.Pages.add(who, p)
	s.Actions.add(who, p)
	s.Slots.add(who, p)
}

// Model reports on those who have been counted, who must be the history's Everyone.
func (s *Summary) Model(in Input) *Model {
	m := &Model{Sources: in.History.Sources}
	s.Traffic.report(m, in.History)
	s.Pages.report(m)
	s.Actions.report(m, in.Finds)
	s.Slots.report(m)
	m.findPatterns(in)
	return m
}

// A person is someone who is being counted. Each has a number of their own, or nobody's.
type person struct{ number, sign int }

const nobody = 0

// largest returns the n largest of a list, equal ones in their order.
func largest[T any](list []T, n int, size func(T) int) (first []T) {
	top := topk.Top[int]{K: n, Order: func(i, j int) int { return cmp.Or(size(list[j])-size(list[i]), i-j) }}
	for i := range list {
		top.Add(i)
	}
	for _, i := range top.Sorted() {
		first = append(first, list[i])
	}
	return first
}

// A tally counts what people do who come one after another, and those people.
type tally struct {
	Count, People int
	last          int
}

func (t *tally) add(who person, times int) {
	if t.Count += who.sign * times; who.number != nobody && t.last != who.number {
		t.People, t.last = t.People+who.sign, who.number
	}
}

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
