package audience

import (
	"slices"
	"sort"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// counters are the functions of rules. Each counts what a person did about some subject since a time.
var counters = map[string]func(p *Person, about *subject, since site.Time) float64{
	"viewed": func(p *Person, about *subject, since site.Time) (n float64) {
		views := after(p.Profile.Views, since, func(v *engine.View) site.Time { return v.Time })
		for i := range views {
			if about.hasPage(p, views[i].Page) {
				n++
			}
		}
		return n
	},
	"searched": actions(site.Query, func(about *subject, words string) bool { return strings.Contains(words, about.words) }),
	"reached":  actions(site.Goal, func(about *subject, goal string) bool { return about.text == "" || goal == about.text }),
	"bought": purchases(func(line *engine.Feedback) float64 {
		if line.Quantity < 0 {
			return -1
		}
		return 1
	}),
	"spent": purchases(func(line *engine.Feedback) float64 { return float64(line.Value) }),
}

func actions(kind site.EventType, matches func(*subject, string) bool) func(*Person, *subject, site.Time) float64 {
	return func(p *Person, about *subject, since site.Time) (n float64) {
		for _, action := range after(p.Profile.Actions, since, timeOfAction) {
			if action.Type == kind && matches(about, action.Name) {
				n++
			}
		}
		return n
	}
}

func purchases(worth func(*engine.Feedback) float64) func(*Person, *subject, site.Time) float64 {
	return func(p *Person, about *subject, since site.Time) (sum float64) {
		lines := after(p.Profile.Feedback, since, func(f *engine.Feedback) site.Time { return f.Time })
		for i := range lines {
			if lines[i].Type == site.Purchase && about.hasPage(p, lines[i].Page) {
				sum += worth(&lines[i])
			}
		}
		return max(sum, 0) // the purchase may be older than its return
	}
}

func timeOfAction(a *engine.Action) site.Time { return a.Time }

// after is the end of a list that is in order of time.
func after[T any](list []T, since site.Time, timeOf func(*T) site.Time) []T {
	return list[sort.Search(len(list), func(i int) bool { return timeOf(&list[i]) >= since }):]
}

// A subject is a counter's text. Of pages, it is an address, the start of some, or a category's name.
type subject struct {
	text, words string
	address     string
	prefix      bool
}

func newSubject(text string, addresses *site.AddressRules) subject {
	s := subject{text: text, words: site.CleanQuery(text), prefix: text == ""}
	if site.IsWebAddress(text) {
		text, s.prefix = strings.CutSuffix(text, "*")
		s.address, _, _ = addresses.Canonical(text)
	}
	return s
}

func (s *subject) hasPage(p *Person, address string) bool {
	switch {
	case s.prefix:
		return strings.HasPrefix(address, s.address)
	case s.address != "":
		return address == s.address
	}
	return slices.ContainsFunc(p.categoriesOf(address), func(name string) bool { return strings.EqualFold(name, s.text) })
}
