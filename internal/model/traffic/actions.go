package traffic

import (
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// A Count counts a goal or a search.
type Count struct {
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
	goals, searches, recent, impressions, clicks := counter{}, counter{}, counter{}, counter{}, counter{}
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
		m.Unanswered = searches.topWhere(func(t Count) bool { return !in.Finds(t.Name) })
		m.Recent = recent.topWhere(func(t Count) bool { return t.People >= publicSearchers && in.Finds(t.Name) })
	}
}

func slots(impressions, clicks counter) []Slot {
	names := maps.Clone(impressions)
	maps.Copy(names, clicks)
	var list []Slot
	for _, name := range slices.Sorted(maps.Keys(names)) {
		list = append(list, Slot{name, impressions[name].count, clicks[name].count})
	}
	return largest(list, listLength, func(s Slot) int { return s.Impressions })
}

// counter count actions by name.
type counter map[string]struct {
	count int
	headcount
}

func (t counter) add(name string, person int) {
	entry := t[name]
	entry.count++
	entry.add(person)
	t[name] = entry
}

// top returns the n names with the most people.
func (t counter) top(n int) []Count {
	var list []Count
	for _, name := range slices.Sorted(maps.Keys(t)) {
		list = append(list, Count{name, t[name].count, t[name].people})
	}
	return largest(list, n, func(t Count) int { return t.People })
}

func (t counter) topWhere(keep func(Count) bool) []Count {
	var list []Count
	for _, count := range t.top(checkedSearches) {
		if len(list) < listLength && keep(count) {
			list = append(list, count)
		}
	}
	return list
}
