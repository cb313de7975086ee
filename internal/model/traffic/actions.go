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

// eachAction visits every action, person by person, and then those of nobody.
func eachAction(h *session.History, visit func(person int, action session.Action)) {
	for i := range h.People {
		for _, action := range h.People[i].Actions {
			visit(i, action)
		}
	}
	for _, action := range h.LooseActions {
		visit(nobody, action)
	}
}

func (m *Model) countActions(in Input) {
	goals, searches, recent := counter{}, counter{}, counter{}
	now := max(in.History.End, m.Totals.End)
	eachAction(in.History, func(person int, action session.Action) {
		switch action.Type {
		case site.Goal:
			goals.add(action.Name, person, action.Value)
		case site.Query:
			words := strings.ToLower(strings.Join(strings.Fields(action.Name), " "))
			if words == "" {
				return
			}
			if action.Repeated {
				person = nobody // one network is no crowd
			}
			searches.add(words, person, 0)
			if person != nobody && now-action.Time <= recentSpan {
				recent.add(words, person, 0)
			}
		}
	})
	m.Goals, m.Searches = goals.top(listLength), searches.top(listLength)
	if in.Finds != nil {
		m.Unanswered = searches.topWhere(func(t Count) bool { return !in.Finds(t.Name) })
		m.Recent = recent.topWhere(func(t Count) bool { return t.People >= publicSearchers && in.Finds(t.Name) })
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
