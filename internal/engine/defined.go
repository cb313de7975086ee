package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	expression "example.com/usher/internal/filter"
	"example.com/usher/internal/site"
)

// definition finds a list by name: one of the owner's, or a built-in one as it is.
func (e *Engine) definition(name string) (site.ListSettings, error) {
	if own, ok := e.Settings.Lists[name]; ok {
		return own, nil
	}
	if _, ok := named[name]; ok {
		return site.ListSettings{List: name}, nil
	}
	names := append(ListNames(), slices.Sorted(maps.Keys(e.Settings.Lists))...)
	return site.ListSettings{}, site.Errorf(site.ErrInvalid, "there is no list %.64q; there are %s", name, strings.Join(names, ", "))
}

// A ListInput says what a list goes by.
type ListInput struct{ Pages, Person bool }

// InputOf says what a list goes by. One that needs no person is the same for everyone who has given no feedback.
func (e *Engine) InputOf(name string) (ListInput, error) {
	d, err := e.definition(name)
	return ListInput{named[d.List].needsPages, named[d.List].personal || named[d.Fallback].personal}, err
}

// slotNames mean something else in a page's data-usher.
var slotNames = strings.Fields("recommendations next shortcuts home interests off sort")

// CheckList refuses one of the owner's lists that can't work on a site with these attributes.
func CheckList(name string, l site.ListSettings, types site.AttributeTypes) error {
	builtIn := ListNames()
	switch {
	case slices.Contains(builtIn, name) || slices.Contains(slotNames, name):
		return site.Errorf(site.ErrInvalid, "setting lists.%s: that name is taken by a built-in list or slot", name)
	case !slices.Contains(builtIn, l.List):
		return site.Errorf(site.ErrInvalid, "setting lists.%s.list has %q; it must be one of %s", name, l.List, strings.Join(builtIn, ", "))
	case l.Fallback != "" && !slices.Contains(builtIn, l.Fallback):
		return site.Errorf(site.ErrInvalid, "setting lists.%s.fallback has %q; it must be one of %s", name, l.Fallback, strings.Join(builtIn, ", "))
	case l.Filter != "":
		if _, err := expression.Compile(l.Filter, filterNames(types)); err != nil {
			return fmt.Errorf("setting lists.%s.filter: %w", name, err)
		}
	}
	return nil
}

// showDefined makes a list, and fills what room is left from its fallback. The filter and the limits hold for both.
func (q *query) showDefined(d site.ListSettings) []Recommendation {
	const spare = 4 // times the length, for sources to propose where limits will refuse some
	shown, length, tally := []Recommendation{}, q.limit, newVariety(d)
	for _, name := range []string{d.List, d.Fallback} {
		if name == "" || len(shown) == length || named[name].needsPages && len(q.given) == 0 {
			continue
		}
		q.limit, q.summed = length-len(shown), false
		l := *q.prepare(named[name])
		if tally != nil {
			q.limit, l.arrange = spare*q.limit, append(slices.Clip(l.arrange), tally.admits)
		}
		items := q.run(&l)
		items = items[:min(len(items), length-len(shown))]
		shown = append(shown, q.describe(&l, items)...)
		for _, it := range items {
			q.unwanted.add(it.page)
		}
	}
	return shown
}

// variety counts a list's pages by brand and category, against the owner's limits.
type variety struct {
	site.ListSettings
	brands, categories map[string]int
}

func newVariety(d site.ListSettings) *variety {
	if d.PerBrand == 0 && d.PerCategory == 0 {
		return nil
	}
	return &variety{d, map[string]int{}, map[string]int{}}
}

// admits must be a list's last arranger, since it counts what it admits.
func (v *variety) admits(q *query, _ []item, next item) bool {
	page := q.engine.pages.Page(next.page)
	brand, category := strings.ToLower(page.Brand()), ""
	if len(page.Categories) > 0 {
		category = page.Categories[0]
	} else if found := q.engine.categories.Of(next.page); len(found) > 0 {
		category = q.engine.categories.List()[found[0]].Name
	}
	if v.PerBrand > 0 && brand != "" && v.brands[brand] >= v.PerBrand || v.PerCategory > 0 && category != "" && v.categories[category] >= v.PerCategory {
		return false
	}
	v.brands[brand]++
	v.categories[category]++
	return true
}
