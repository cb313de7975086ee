package audience

import (
	"iter"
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
	"bought": func(p *Person, about *subject, since site.Time) float64 {
		type order struct {
			key  site.OrderKey
			time site.Time // stands for an order without an id
		}
		orders := map[order]bool{}
		for line := range purchases(p, about, since) {
			switch {
			case line.Quantity < 0:
			case line.Order != 0:
				orders[order{key: line.Order}] = true
			default:
				orders[order{time: line.Time}] = true
			}
		}
		return float64(len(orders))
	},
	"spent": func(p *Person, about *subject, since site.Time) (sum float64) {
		for line := range purchases(p, about, since) {
			sum += float64(line.Value)
		}
		return max(sum, 0) // a return may be of a purchase before that time
	},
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

// purchases yields the lines of orders and of returns.
func purchases(p *Person, about *subject, since site.Time) iter.Seq[*engine.Feedback] {
	return func(yield func(*engine.Feedback) bool) {
		lines := after(p.Profile.Feedback, since, func(f *engine.Feedback) site.Time { return f.Time })
		for i := range lines {
			if lines[i].Type == site.Purchase && about.hasPage(p, lines[i].Page) && !yield(&lines[i]) {
				return
			}
		}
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

// resolved puts the catalogue's page in the place of an address such as /item/T1.
func (s *subject) resolved(p *Person) *subject {
	if s.prefix || site.ItemOf(s.address) == "" {
		return s
	}
	return &subject{text: s.text, words: s.words, address: p.Engine.Resolve(s.address, engine.Owner)}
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
