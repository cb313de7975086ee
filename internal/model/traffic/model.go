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

// Input is what a Summary reads.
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

// A Summary sums up a history, in time linear in its size.
type Summary struct {
	in      Input
	tallies []tally
	people  int
}

// NewSummary begins one. Its caller goes through the history, so that others can share that pass.
func NewSummary(in Input) *Summary {
	return &Summary{in: in, tallies: []tally{newTrafficTally(), make(pageTally, in.History.Pages.Len()), newActionTally(in), slots{}}}
}

// Add takes each of the history's Everyone in turn.
func (s *Summary) Add(p *session.Person) {
	person := s.people
	if s.people++; p.Nobody {
		person = nobody
	}
	for _, t := range s.tallies {
		t.add(person, p)
	}
}

// Model ends the summary.
func (s *Summary) Model() *Model {
	m := &Model{Sources: s.in.History.Sources}
	for _, t := range s.tallies {
		t.report(m)
	}
	m.findPatterns(s.in)
	return m
}

// A tally is given everyone in turn, each with a number of their own or with nobody, and then reports.
type tally interface {
	add(person int, p *session.Person)
	report(m *Model)
}

const nobody = -1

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

// A headcount counts people who come one after another, each any number of times.
type headcount struct{ people, last int }

// add takes the person with the given place in the history, or nobody.
func (h *headcount) add(person int) {
	if person != nobody && h.last != person+1 {
		h.people, h.last = h.people+1, person+1
	}
}

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
