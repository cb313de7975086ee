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
	Input
	goals, searches, recent counter
}

func newActionTally(in Input) *actionTally { return &actionTally{in, counter{}, counter{}, counter{}} }

func (t *actionTally) add(person int, p *session.Person) {
	for _, action := range p.Actions {
		switch action.Type {
		case site.Goal:
			t.goals.add(action.Name, person, action.Value)
		case site.Query:
			words, searcher := strings.ToLower(strings.Join(strings.Fields(action.Name), " ")), person
			if words == "" {
				continue
			}
			if action.Repeated {
				searcher = nobody // one network is no crowd
			}
			t.searches.add(words, searcher, 0)
			if searcher != nobody && t.History.End-action.Time <= recentSpan {
				t.recent.add(words, searcher, 0)
			}
		}
	}
}

func (t *actionTally) report(m *Model) {
	m.Goals, m.Searches = t.goals.top(listLength), t.searches.top(listLength)
	if t.Finds != nil {
		m.Unanswered = t.searches.topWhere(func(c Count) bool { return !t.Finds(c.Name) })
		m.Recent = t.recent.topWhere(func(c Count) bool { return c.People >= publicSearchers && t.Finds(c.Name) })
	}
}

// A counter counts actions by name.
type counter map[string]struct {
	count int
	value float64
	headcount
}

func (t counter) add(name string, person int, value float32) {
	entry := t[name]
	entry.count, entry.value = entry.count+1, entry.value+float64(value)
	entry.add(person)
	t[name] = entry
}

// top returns the n names with the most people, and then the most times.
func (t counter) top(n int) []Count {
	var list []Count
	for _, name := range slices.Sorted(maps.Keys(t)) {
		list = append(list, Count{name, t[name].count, t[name].people, t[name].value})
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
