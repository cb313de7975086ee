package engine

import (
	"cmp"
	"maps"
	"slices"

	"example.com/usher/internal/site"
)

const (
	homeCategories   = 5
	homeSearches     = 4
	resultsPerSearch = 3
)

// Home makes a user's personal home page (Albanese et al., 3.3): fresh articles
// and directories from their categories, and what recent searches on those found.
func (e *Engine) Home(p *Profile, access Access, limit int) (Home, error) {
	r := &Request{Access: access, Limit: limit}
	if err := r.Check(); err != nil {
		return Home{}, err
	}
	if e.HeldOut(site.Person{User: p.User.ID}) {
		return Home{HeldOut: true}, nil
	}
	q := e.begin(r, p)
	defer q.end()
	home := Home{Segment: e.Segment(q.segmentIndex(), access)}
	q.topics = e.categoriesFor(&p.User, home.Segment, access)
	for _, category := range q.topics {
		home.Categories = append(home.Categories, e.categories.List()[category].Name)
	}
	home.Articles, home.Directories = q.show(&articles), q.show(&directories)

	q.limit = resultsPerSearch
	for _, recent := range e.Model.Traffic.Recent {
		if len(home.Searches) == homeSearches {
			break
		}
		if q.words = recent.Name; slices.ContainsFunc(e.categories.OfQuery(q.words), func(c int) bool { return slices.Contains(q.topics, c) }) {
			if results := q.show(&othersResults); len(results) > 0 {
				home.Searches = append(home.Searches, Search{q.words, results})
			}
		}
	}
	return home, nil
}

// NewestIn lists the catalogue's latest articles of the named categories that pass a filter, and that a person has not seen.
func (e *Engine) NewestIn(names []string, filter string, p *Profile, limit int) ([]Recommendation, error) {
	q, err := e.beginSelected(&Request{Limit: limit}, p, filter)
	if err != nil {
		return nil, err
	}
	defer q.end()
	for _, name := range names {
		if category, ok := e.categories.Named(name); ok {
			q.topics = append(q.topics, category)
		}
	}
	return q.show(&articles), nil
}

// categoriesFor takes a user's stated interests, then their segment's
// categories, and only where there are neither, the site's largest.
func (e *Engine) categoriesFor(user *site.User, segment *Segment, access Access) []int {
	var categories []int
	add := func(category int) {
		if len(categories) < homeCategories && e.mayNameCategory(category, access) && !slices.Contains(categories, category) {
			categories = append(categories, category)
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(user.Interests), func(a, b string) int {
		return cmp.Or(cmp.Compare(user.Interests[b], user.Interests[a]), cmp.Compare(a, b))
	}) {
		if category, ok := e.categories.Named(name); ok && user.Interests[name] > 0 {
			add(category)
		}
	}
	if segment != nil {
		for _, category := range e.Model.Segments.Segments[e.segmentIndex(segment.ID)].Categories {
			add(category)
		}
	}
	if len(categories) == 0 {
		for category := range e.categories.List() {
			add(category)
		}
	}
	return categories
}
