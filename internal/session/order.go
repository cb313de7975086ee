package session

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
)

// shuffle puts people in the order of a hash of the first thing that each did. Keys would
// not do, since a log's are salted for each database. The first so many people are thus
// a fair sample, the same one in any database, and nearly the same after more events.
func shuffle(people []Person, pages *site.PageIndex) {
	type place struct {
		draw   uint64
		person int
	}
	places := make([]place, len(people))
	for i := range places {
		at, page := people[i].first()
		if page != site.NoPage {
			places[i].draw = xxhash.Sum64String(pages.Address(page))
		}
		places[i] = place{mix(places[i].draw + uint64(at)), i}
	}
	order := func(a, b place) int {
		if a.draw != b.draw {
			return cmp.Compare(a.draw, b.draw)
		}
		return compareDeeds(&people[a.person], &people[b.person])
	}
	slices.SortFunc(places, order)
	// Where times are only dates, many people begin alike. They must not stay together.
	for alike := range runs(places, func(a, b *place) bool { return a.draw == b.draw }) {
		for i := 1; i < len(alike); i++ {
			alike[i].draw = mix(alike[0].draw + uint64(i))
		}
	}
	slices.SortFunc(places, order)
	unordered := slices.Clone(people)
	for i, p := range places {
		people[i] = unordered[p.person]
	}
}

// first returns the person's first view, or else their first feedback or action.
func (p *Person) first() (site.Time, site.PageID) {
	switch {
	case len(p.Trail) > 0:
		return p.Trail[0].Time, p.Trail[0].Page
	case len(p.Feedback) > 0:
		return p.Feedback[0].Time, p.Feedback[0].Page
	}
	return p.Actions[0].Time, p.Actions[0].Page
}

// compareDeeds orders people by what they did. Keys settle only the order of people who did the same.
func compareDeeds(a, b *Person) int {
	return cmp.Or(
		slices.CompareFunc(a.Trail, b.Trail, func(s, t site.Step) int {
			return cmp.Or(cmp.Compare(s.Time, t.Time), cmp.Compare(s.Page, t.Page), cmp.Compare(s.From, t.From), cmp.Compare(s.Repeats, t.Repeats))
		}),
		slices.CompareFunc(a.Feedback, b.Feedback, func(s, t site.Interaction) int {
			return cmp.Or(cmp.Compare(s.Time, t.Time), cmp.Compare(s.Page, t.Page))
		}),
		slices.CompareFunc(a.Actions, b.Actions, func(s, t Action) int {
			return cmp.Or(cmp.Compare(s.Time, t.Time), cmp.Compare(s.Name, t.Name))
		}),
		cmp.Compare(a.Key, b.Key),
	)
}

// mix is the finalizer of SplitMix64 (Steele, Lea and Flood, 2014).
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
