package content

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/site"
)

const (
	maxSections = 24
	// dominantShare of a site's pages under one folder makes it a mere prefix, like /en or /wiki.
	dominantShare = 0.8
	// minWordPages is how many addresses of a flat site must share a word for it to be a category.
	minWordPages = 3
	maxNameWords = 3
)

// isPublic reports whether a page's address may lend its words to a category.
func (t *trainer) isPublic(id site.PageID) bool { return t.catalogue.MayName(id, catalogue.Owner) }

// addSections makes categories from public addresses: from their folders, or on
// a flat site from the words that they share. Where they say too little, readers decide.
func (t *trainer) addSections() {
	var routes []route
	for id, address := range t.History.Pages.Addresses() {
		if t.isPublic(site.PageID(id)) {
			if r := routeOf(address); len(r.names)+len(r.words) > 0 {
				r.views = 1 + int(t.addresses[id].Views)
				routes = append(routes, r)
			}
		}
	}
	var sections, prefix []tally
	for range maxLevels {
		sections = tallyRoutes(routes, func(r route) []string { return r.names[:min(1, len(r.names))] })
		if len(sections) == 0 || len(routes) == 1 || float64(sections[0].pages) < dominantShare*float64(len(routes)) {
			break
		}
		prefix = sections[:1]
		for i, r := range routes {
			if len(r.names) > 0 && r.names[0] == prefix[0].name {
				routes[i].names = r.names[1:]
			}
		}
	}
	slices.SortStableFunc(sections, func(a, b tally) int { return cmp.Compare(b.views, a.views) })
	// On a small site a single page is a section, as the front pages of a portal are.
	if len(routes) > 2*maxSections {
		sections = shared(sections, 2)
		if len(sections) < 2 || 2*pagesOf(sections) < len(routes) {
			sections = append(sections, sharedWords(routes)...)
		}
	}
	t.addTallies(sections)
	if !t.addReadTogether() && len(sections) == 0 {
		t.addTallies(prefix)
	}
}

func (t *trainer) addTallies(sections []tally) {
	for _, section := range sections {
		if len(t.groups) < maxSections {
			t.addCategory(t.keywordCategory(terms.Capitalized(section.name), FromAddress, strings.Fields(section.name)))
		}
	}
}

// sharedWords tallies the words of a flat site's addresses. Those that also have
// a page to themselves, such as /category/java, come first.
func sharedWords(routes []route) []tally {
	alone := map[string]bool{}
	for _, r := range routes {
		if len(r.names) > 0 {
			alone[r.names[len(r.names)-1]] = true
		}
	}
	var first, rest []tally
	for _, word := range shared(tallyRoutes(routes, func(r route) []string { return r.words }), minWordPages) {
		if alone[word.name] {
			first = append(first, word)
		} else {
			rest = append(rest, word)
		}
	}
	return append(first, rest...)
}

type tally struct {
	name         string
	pages, views int
}

// tallyRoutes counts the pages and views under each name, most pages first.
func tallyRoutes(routes []route, namesOf func(route) []string) []tally {
	byName := map[string]tally{}
	for _, r := range routes {
		for _, name := range namesOf(r) {
			byName[name] = tally{name, byName[name].pages + 1, byName[name].views + r.views}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b tally) int {
		return cmp.Or(cmp.Compare(b.pages, a.pages), cmp.Compare(a.name, b.name))
	})
}

func shared(tallies []tally, pages int) []tally {
	return slices.DeleteFunc(tallies, func(t tally) bool { return t.pages < pages })
}

func pagesOf(tallies []tally) (pages int) {
	for _, t := range tallies {
		pages += t.pages
	}
	return pages
}

// sectionsOf finds the categories made from addresses that an address is in:
// its outermost folder that is one, or else its words that are.
func (m *Categories) sectionsOf(address string) (found []int) {
	if !slices.ContainsFunc(m.groups, func(c category) bool { return c.Origin == FromAddress }) {
		return nil
	}
	r := routeOf(address)
	for _, name := range r.names {
		if c, ok := m.named[name]; ok {
			return []int{c}
		}
	}
	for _, word := range r.words {
		if c, ok := m.named[word]; ok {
			found = append(found, c)
		}
	}
	return found
}

// classifyAddress finds the categories of a page that was not imported.
func (m *Categories) classifyAddress(id site.PageID, address string, s *scratch) (found []int) {
	if len(m.groups) == 0 {
		return nil
	}
	r := routeOf(address)
	words := m.texts.vocabulary.query(strings.Join(slices.Concat(r.names, r.words), " "), m.texts.languages...)
	folder := slices.IndexFunc(r.names, func(name string) bool { _, ok := m.named[name]; return ok })
	switch {
	case m.isReadTogether(id):
		found = []int{m.Of(id)[0]}
	case m.groups[0].isFromLog():
		found = m.sectionsOf(address)
	case folder >= 0:
		found = []int{m.named[r.names[folder]]}
	default:
		found = m.closest(words, allTerms, s)
	}
	return m.withOwners(found, words, s)
}
