package audience

import (
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// A Tally counts a goal or a search.
type Tally struct {
	Name          string // a goal's name, or a search's words in lower case
	Count, People int
}

// A Slot is a place where suggestions are shown.
type Slot struct {
	Name                string
	Impressions, Clicks int
}

// ClickRate is the share of the suggestions shown that were followed.
func (s Slot) ClickRate() float64 { return share(s.Clicks, max(s.Impressions, s.Clicks)) }

const (
	// A search is nobody's secret once publicSearchers people have made it.
	publicSearchers = 5
	recentSpan      = 30 * site.Day
	// checkedSearches bounds how many of the top searches are run to see if they find anything.
	checkedSearches = 2000
)

func (m *Model) countActions(in Input) {
	goals, searches, recent, impressions, clicks := tallies{}, tallies{}, tallies{}, tallies{}, tallies{}
	now := max(in.History.End, m.Totals.End)
	for i := range in.History.People {
		for _, action := range in.History.People[i].Actions {
			switch action.Type {
			case site.Goal:
				goals.add(action.Name, i)
			case site.Impression:
				impressions.add(action.Name, i)
			case site.Click:
				clicks.add(action.Name, i)
			case site.Query:
				words := strings.ToLower(strings.Join(strings.Fields(action.Name), " "))
				if words == "" || action.Repeated {
					continue
				}
				searches.add(words, i)
				if now-action.Time <= recentSpan {
					recent.add(words, i)
				}
			}
		}
	}
	m.Goals, m.Searches, m.Slots = goals.top(listLength), searches.top(listLength), slots(impressions, clicks)
	if in.Finds != nil {
		m.Unanswered = searches.topWhere(func(t Tally) bool { return !in.Finds(t.Name) })
		m.Recent = recent.topWhere(func(t Tally) bool { return t.People >= publicSearchers && in.Finds(t.Name) })
	}
}

func slots(impressions, clicks tallies) []Slot {
	names := maps.Clone(impressions)
	maps.Copy(names, clicks)
	var list []Slot
	for _, name := range slices.Sorted(maps.Keys(names)) {
		list = append(list, Slot{name, impressions[name].count, clicks[name].count})
	}
	return largest(list, listLength, func(s Slot) int { return s.Impressions })
}

// tallies count actions by name.
type tallies map[string]struct {
	count int
	headcount
}

func (t tallies) add(name string, person int) {
	entry := t[name]
	entry.count++
	entry.add(person)
	t[name] = entry
}

// top returns the n names with the most people.
func (t tallies) top(n int) []Tally {
	var list []Tally
	for _, name := range slices.Sorted(maps.Keys(t)) {
		list = append(list, Tally{name, t[name].count, t[name].people})
	}
	return largest(list, n, func(t Tally) int { return t.People })
}

func (t tallies) topWhere(keep func(Tally) bool) []Tally {
	var list []Tally
	for _, tally := range t.top(checkedSearches) {
		if len(list) < listLength && keep(tally) {
			list = append(list, tally)
		}
	}
	return list
}
