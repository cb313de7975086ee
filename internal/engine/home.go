package engine

import (
	"cmp"
	"maps"
	"slices"

	"example.com/usher/internal/site"
)

const (
	homeCategories = 5
	homeSearches   = 4
	searchResults  = 3
)

// Home makes a user's personal home page (Albanese et al., 3.3): fresh articles
// and directories from their categories, and what recent searches on those found.
func (e *Engine) Home(p *Profile, access Access, limit int) (Home, error) {
	limit, err := listLength(limit)
	if err != nil {
		return Home{}, err
	}
	if e.HeldOut(site.Person{User: p.User.ID}) {
		return Home{HeldOut: true}, nil
	}
	home := Home{Segment: e.SegmentOf(p)}
	categories := e.categoriesFor(&p.User, home.Segment, access)
	home.Categories = e.categoryNames(categories)

	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	seen := e.seenBy(p)
	home.Articles = e.newest(categories, site.Article, access, seen, limit)
	// A directory is worth a second look, since what it lists changes.
	home.Directories = e.newest(categories, site.Directory, access, map[site.PageID]bool{}, limit)
	for _, recent := range e.Model.Traffic.Recent {
		onTopic := slices.ContainsFunc(e.Content.CategoriesOfQuery(recent.Name), func(c int) bool { return slices.Contains(categories, c) })
		if !onTopic || len(home.Searches) == homeSearches {
			continue
		}
		if search := e.search(recent.Name, searchResults); len(search.Results) > 0 {
			for i := range search.Results {
				search.Results[i].Reason = "Others searched for “" + search.Query + "”"
			}
			home.Searches = append(home.Searches, search)
		}
	}
	return home, nil
}

// NewestIn lists the catalogue's latest articles of the named categories that a person has not seen.
func (e *Engine) NewestIn(names []string, p *Profile, limit int) []Recommendation {
	var categories []int
	for _, name := range names {
		if category := e.category(name); category >= 0 {
			categories = append(categories, category)
		}
	}
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	return e.newest(categories, site.Article, Browser, e.seenBy(p), limit)
}

func (e *Engine) seenBy(p *Profile) map[site.PageID]bool {
	seen := make(map[site.PageID]bool, len(p.Views))
	for _, view := range p.Views {
		seen[e.Model.Live.Pages.ID(view.Page)] = true
	}
	return seen
}

// categoriesFor takes a user's stated interests, then their segment's
// categories, and only where there are neither, the site's largest.
func (e *Engine) categoriesFor(user *site.User, segment *Segment, access Access) []int {
	var categories []int
	add := func(category int) {
		if category >= 0 && len(categories) < homeCategories && e.canNameCategory(category, access) && !slices.Contains(categories, category) {
			categories = append(categories, category)
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(user.Interests), func(a, b string) int {
		return cmp.Or(cmp.Compare(user.Interests[b], user.Interests[a]), cmp.Compare(a, b))
	}) {
		if user.Interests[name] > 0 {
			add(e.category(name))
		}
	}
	if segment != nil {
		for _, category := range e.Model.Segments.Segments[e.segmentIndex(segment.ID)].Categories {
			add(category)
		}
	}
	if len(categories) == 0 {
		for category := range e.Content.Categories() {
			add(category)
		}
	}
	return categories
}

// newest takes pages from each category in turn, and adds them to taken.
func (e *Engine) newest(categories []int, kind site.PageKind, access Access, taken map[site.PageID]bool, limit int) []Recommendation {
	var list []Recommendation
	queues := make([][]site.PageID, len(categories))
	for i, category := range categories {
		queues[i] = e.Content.Newest(category)
	}
	for before := -1; len(list) > before; {
		before = len(list)
		for i, category := range categories {
			at := slices.IndexFunc(queues[i], func(page site.PageID) bool {
				return !taken[page] && e.Content.KindOf(page) == kind && e.canRecommend(page, access) && e.Content.Fits(site.NoPage, page)
			})
			if at < 0 || len(list) == limit {
				queues[i] = nil
				continue
			}
			page := queues[i][at]
			taken[page], queues[i] = true, queues[i][at+1:]
			list = append(list, e.recommendation(page, 1/float32(len(list)+1), "From "+e.Content.Categories()[category].Name))
		}
	}
	return list
}
