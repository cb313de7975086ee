package content

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/mining/topics"
	"example.com/usher/internal/site"
)

// levelMark parts the levels of a category such as "Sport > Tennis".
var levelMark = regexp.MustCompile(`\s*(?:>|›|»|/|\||::)\s*`)

// withAncestors lists a page's declared categories, each after those above it.
func withAncestors(declared []string) (names []string) {
	for _, name := range declared {
		name = strings.Trim(name, "/ \t")
		for _, mark := range levelMark.FindAllStringIndex(name, maxLevels) {
			names = append(names, name[:mark[0]])
		}
		names = append(names, name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isDeclaredName(name) })
}

const (
	maxLevels    = 4
	maxNameBytes = 120
)

// notAName matches ids, and what a CMS files the unfiled under.
var notAName = regexp.MustCompile(`(?i)^(uncategori[sz]ed|[0-9a-f-]*[0-9][0-9a-f-]{7,})$`)

func isDeclaredName(name string) bool {
	return hasLetter(name) && len(name) <= maxNameBytes && !notAName.MatchString(name) && !site.HasToken(strings.ReplaceAll(name, " ", "/"))
}

// A declaration is a category's name as listed pages use it.
type declaration struct {
	name   string
	pages  []*document
	leaves map[string]bool // the declared names at or below it
}

// addDeclaredCategories adds the categories that listed pages declare. Of too
// many it keeps the largest, which in a hierarchy are the upper levels.
func (t *trainer) addDeclaredCategories(spellings spellings) {
	byKey := map[string]*declaration{}
	for _, p := range t.listedPages() {
		for _, leaf := range t.sources[p.ID].Categories {
			for _, name := range withAncestors([]string{leaf}) {
				d := byKey[nameKey(name)]
				if d == nil {
					d = &declaration{name: name, leaves: map[string]bool{}}
					byKey[nameKey(name)] = d
				}
				if len(d.pages) == 0 || d.pages[len(d.pages)-1] != p {
					d.pages = append(d.pages, p)
				}
				d.leaves[nameKey(strings.Trim(leaf, "/ \t"))] = true
			}
		}
	}
	// A level that only leads to one other is no category: "TCP" of "TCP/IP".
	maps.DeleteFunc(byKey, func(key string, d *declaration) bool { return len(d.leaves) == 1 && !d.leaves[key] })
	declarations := slices.SortedFunc(maps.Values(byKey), func(a, b *declaration) int {
		return cmp.Or(cmp.Compare(len(b.pages), len(a.pages)), cmp.Compare(a.name, b.name))
	})
	var sum sparse.Sum
	for _, d := range declarations[:min(len(declarations), maxCategories)] {
		centroid := topics.Centroid(vectorsOf(d.pages), categoryTerms, &sum)
		t.addCategory(category{Name: d.name, Origin: FromPages, Keywords: spellings.keywords(centroid), Terms: centroid})
	}
}

func vectorsOf(pages []*document) []sparse.Vector {
	vectors := make([]sparse.Vector, len(pages))
	for i, p := range pages {
		vectors[i] = p.Terms
	}
	return vectors
}

func (t *trainer) listedPages() []*document {
	return slices.DeleteFunc(slices.Clone(t.documents), func(p *document) bool { return p == nil || !p.Listed })
}

func (m *Categories) declaredCategories(source *site.Page) (found []int) {
	for _, name := range withAncestors(source.Categories) {
		if c, ok := m.Named(name); ok && !slices.Contains(found, c) {
			found = append(found, c)
		}
	}
	return found
}

// adoptCategories adds the categories that a new page is the first to declare, while there is room.
func (m *Categories) adoptCategories(source *site.Page, p *document) {
	for _, name := range source.Categories {
		if name = strings.Trim(name, "/ \t"); p.Listed && isDeclaredName(name) && len(m.groups) < maxCategories {
			m.addCategory(category{Name: name, Origin: FromPages, Terms: sparse.Unit(slices.Clone(p.Terms), categoryTerms)})
		}
	}
}

// Levels lists a page's declared categories with those above them, and each level's own name too.
func Levels(declared []string) []string {
	names := slices.Clone(declared)
	for _, name := range declared {
		if strings.ContainsAny(name, ">›»/|:") {
			names = slices.Concat(names, withAncestors([]string{name}), levelMark.Split(name, maxLevels+1))
		}
	}
	return names
}
