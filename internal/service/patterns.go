package service

import (
	"cmp"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

const (
	watchedAddresses = 200_000
	patternAddresses = 20  // the fewest that make a pattern
	patternPrivacy   = 0.9 // the least share of them that one person alone viewed
	patternsProposed = 5
)

// A Pattern is a proposal for the setting addresses.patterns.
type Pattern struct {
	Pattern   string `json:"pattern"`
	Addresses int    `json:"addresses"` // that it would pool
}

// A patternFinder looks for families of addresses that differ in an id, and
// that nearly always have a single viewer each, as accounts and orders do.
type patternFinder struct {
	viewers map[string]*soleViewer // by address
}

type soleViewer struct {
	person site.Person
	shared bool
}

func (f *patternFinder) observe(events []site.Event) {
	if f.viewers == nil {
		f.viewers = map[string]*soleViewer{}
	}
	for i := range events {
		e := &events[i]
		if v := f.viewers[e.Page]; v != nil {
			v.shared = v.shared || v.person != e.Owner()
		} else if e.Type == site.View && len(f.viewers) < watchedAddresses {
			f.viewers[e.Page] = &soleViewer{person: e.Owner()}
		}
	}
}

func (f *patternFinder) propose() []Pattern {
	type family struct{ addresses, private int }
	families := map[string]family{}
	for address, viewer := range f.viewers {
		if pattern := idPattern(address); pattern != "" {
			members := families[pattern]
			if members.addresses++; !viewer.shared {
				members.private++
			}
			families[pattern] = members
		}
	}
	var patterns []Pattern
	for pattern, members := range families {
		if members.addresses >= patternAddresses && float64(members.private) >= patternPrivacy*float64(members.addresses) {
			patterns = append(patterns, Pattern{pattern, members.addresses})
		}
	}
	slices.SortFunc(patterns, func(a, b Pattern) int { return cmp.Or(b.Addresses-a.Addresses, cmp.Compare(a.Pattern, b.Pattern)) })
	return patterns[:min(len(patterns), patternsProposed)]
}

// idPattern cuts an address after its first part that looks like an id, or returns "".
func idPattern(address string) string {
	address, _, _ = strings.Cut(address, "?")
	parts := strings.Split(address, "/")
	for i := 2; i < len(parts); i++ {
		digits := len(parts[i]) - len(strings.Map(func(r rune) rune {
			if '0' <= r && r <= '9' {
				return -1
			}
			return r
		}, parts[i]))
		isYear := len(parts[i]) == 4 && (strings.HasPrefix(parts[i], "19") || strings.HasPrefix(parts[i], "20"))
		if digits >= 3 && 2*digits >= len(parts[i]) && !isYear || site.HasToken(parts[i]) {
			return strings.Join(parts[:i], "/") + "/{id}"
		}
	}
	return ""
}
