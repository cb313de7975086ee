package segments

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

const mostGoals = 5

// A headcount counts a group of people, with their goals and their money.
type headcount struct {
	Size, Buyers int
	Revenue      float64
	Goals        map[string]Goal
}

// add counts someone, given the sign 1, or takes them out again, given -1.
func (h *headcount) add(person *session.Person, sign int) {
	h.Size += sign
	var reached map[string]Goal
	for _, action := range person.Actions {
		if action.Type != site.Goal {
			continue
		}
		if reached == nil {
			reached = map[string]Goal{}
		}
		reached[action.Name] = Goal{action.Name, sign, reached[action.Name].Value + float64(sign)*float64(action.Value)}
	}
	h.addGoals(reached)
	bought := false
	for _, f := range person.Feedback {
		if f.Type == site.Purchase {
			h.Revenue, bought = h.Revenue+float64(sign)*math.Copysign(float64(f.Value), float64(f.Quantity)), true
		}
	}
	if bought {
		h.Buyers += sign
	}
}

// absorb counts another group's people in this one.
func (h *headcount) absorb(other headcount) {
	h.Size, h.Buyers, h.Revenue = h.Size+other.Size, h.Buyers+other.Buyers, h.Revenue+other.Revenue
	h.addGoals(other.Goals)
}

func (h *headcount) addGoals(goals map[string]Goal) {
	for name, goal := range goals {
		if h.Goals == nil {
			h.Goals = map[string]Goal{}
		}
		goal.People, goal.Value = goal.People+h.Goals[name].People, goal.Value+h.Goals[name].Value
		if h.Goals[name] = goal; goal.People == 0 {
			delete(h.Goals, name)
		}
	}
}

// group describes the people, given how many the site has.
func (h *headcount) group(everyone int) Group {
	cents := func(money float64) float64 { return math.Round(100*money) / 100 }
	g := Group{Size: h.Size, Share: share(h.Size, everyone), Buyers: h.Buyers, Revenue: cents(h.Revenue)}
	for _, name := range slices.Sorted(maps.Keys(h.Goals)) {
		g.Goals = append(g.Goals, Goal{name, h.Goals[name].People, cents(h.Goals[name].Value)})
	}
	slices.SortStableFunc(g.Goals, func(a, b Goal) int { return cmp.Compare(b.People, a.People) })
	g.Goals = g.Goals[:min(len(g.Goals), mostGoals)]
	return g
}
