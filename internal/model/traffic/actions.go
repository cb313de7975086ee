package traffic

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A Count counts a goal or a search.
type Count struct {
	Name          string // a goal's name, or a search's words in lower case
	Count, People int
	Value         float64 // of a goal, in all
}

const (
	// A search is nobody's secret once publicSearchers people have made it.
	publicSearchers = 5
	recentSpan      = 30 * site.Day
	// checkedSearches bounds how many of the top searches are run to see if they find anything.
	checkedSearches = 2000
)

type actionTally struct {
	RecentSince             site.Time
	Goals, Searches, Recent counter
}

func (t *actionTally) add(who person, p *session.Person) {
	for _, action := range p.Actions {
		switch action.Type {
		case site.Goal:
			t.Goals.add(action.Name, who, action.Value)
		case site.Query:
			words, searcher := strings.ToLower(strings.Join(strings.Fields(action.Name), " ")), who
			if words == "" {
				continue
			}
			if action.Repeated {
				searcher.number = nobody // one network is no crowd
			}
			t.Searches.add(words, searcher, 0)
			if searcher.number != nobody && action.Time >= t.RecentSince {
				t.Recent.add(words, searcher, 0)
			}
		}
	}
}

func (t *actionTally) report(m *Model, finds func(query string) bool) {
	m.Goals, m.Searches = t.Goals.top(listLength), t.Searches.top(listLength)
	if finds != nil {
		m.Unanswered = t.Searches.topWhere(func(c Count) bool { return !finds(c.Name) })
		m.Recent = t.Recent.topWhere(func(c Count) bool { return c.People >= publicSearchers && finds(c.Name) })
	}
}

// A counter counts actions by name.
type counter map[string]struct {
	Times tally
	Value float64
}

func (t counter) add(name string, who person, value float32) {
	entry := t[name]
	entry.Times.add(who, 1)
	entry.Value += float64(who.sign) * float64(value)
	if t[name] = entry; entry.Times.Count == 0 {
		delete(t, name)
	}
}

// top returns the n names with the most people, and then the most times.
func (t counter) top(n int) []Count {
	var list []Count
	for _, name := range slices.Sorted(maps.Keys(t)) {
		list = append(list, Count{name, t[name].Times.Count, t[name].Times.People, t[name].Value})
	}
	slices.SortStableFunc(list, func(a, b Count) int { return cmp.Or(b.People-a.People, b.Count-a.Count) })
	return slices.Clone(list[:min(n, len(list))])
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
