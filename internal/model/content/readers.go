package content

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/usher/internal/mining/louvain"
	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/site"
)

const (
	readWithin  = 5         // pages of one person's trail: so near, two are read together
	maxPairs    = 1_000_000 // of pages read together
	heldOutPart = 4         // one person in so many tests the groups that the rest give
	// minModularity is what the groups must reach among the people held out. Chance gives 0.
	minModularity = 0.1
	minPeople     = 40 // so that those held out are more than a few
	minGroupPages = 3  // public ones
)

// addReadTogether groups pages by who reads them, where addresses tell most of
// them apart by nothing but an id. It reports whether it found any groups.
func (t *trainer) addReadTogether() bool {
	unsorted := make([]bool, len(t.addresses))
	var public, publicUnsorted int
	for id, address := range t.History.Pages.Addresses() {
		unsorted[id] = t.sectionsOf(address) == nil && !site.IsListing(address) && !site.IsPrivate(address)
		if t.isPublic(site.PageID(id)) {
			if public++; unsorted[id] {
				publicUnsorted++
			}
		}
	}
	if 2*publicUnsorted <= public || len(t.History.People) < minPeople {
		return false
	}
	groups := t.readingGroups(unsorted)
	if groups = groups[:min(len(groups), maxSections-len(t.groups))]; len(groups) < 2 {
		return false
	}
	for i, name := range t.groupNames(groups) {
		t.addCategory(category{Name: name, Origin: FromReaders})
		c, _ := t.Named(name)
		for _, id := range groups[i].pages {
			t.addresses[id].Categories = []int{c}
		}
	}
	return true
}

func (m *Categories) isReadTogether(id site.PageID) bool {
	categories := m.address(id).Categories
	return len(categories) > 0 && m.groups[categories[0]].Origin == FromReaders
}

// A readingGroup is pages that the same people read.
type readingGroup struct {
	pages  []site.PageID // most viewed first
	public []string      // the addresses of those that may be named
	views  int
}

// readingGroups finds the groups, most viewed first, or none if they do not hold for other people.
func (t *trainer) readingGroups(include []bool) []readingGroup {
	graph, heldOut := t.readTogether(include)
	random := rand.New(rand.NewPCG(1, 1))
	if heldOut.Modularity(graph.Communities(random)) < minModularity {
		return nil
	}
	pages := make([]site.PageID, len(graph))
	for id := range graph {
		graph[id], pages[id] = append(graph[id], heldOut[id]...), site.PageID(id)
	}
	slices.SortStableFunc(pages, func(a, b site.PageID) int { return cmp.Compare(t.addresses[b].Views, t.addresses[a].Views) })
	groups, groupOf := make([]readingGroup, len(graph)), graph.Communities(random)
	for _, id := range pages {
		g := &groups[groupOf[id]]
		g.pages, g.views = append(g.pages, id), g.views+int(t.addresses[id].Views)
		if t.isPublic(id) {
			g.public = append(g.public, t.History.Pages.Address(id))
		}
	}
	groups = slices.DeleteFunc(groups, func(g readingGroup) bool { return len(g.public) < minGroupPages })
	slices.SortStableFunc(groups, func(a, b readingGroup) int { return cmp.Compare(b.views, a.views) })
	return groups
}

// readTogether joins the pages that one person first read at nearly the same
// point. People are in the order of a hash, so the first are a fair sample.
func (t *trainer) readTogether(include []bool) (graph, heldOut louvain.Graph) {
	graph, heldOut = make(louvain.Graph, len(include)), make(louvain.Graph, len(include))
	lastReader, pairs := make([]int, len(include)), 0
	var read []site.PageID
	for i, person := range t.History.People {
		into := graph
		if i%heldOutPart == 0 {
			into = heldOut
		}
		read = read[:0]
		for _, step := range person.Trail {
			if step.Page == site.NoPage || !include[step.Page] || lastReader[step.Page] == i+1 || pairs >= maxPairs {
				continue
			}
			for _, earlier := range read[max(0, len(read)-readWithin):] {
				into.Join(int32(earlier), int32(step.Page), 1)
				pairs++
			}
			read, lastReader[step.Page] = append(read, step.Page), i+1
		}
	}
	return graph, heldOut
}

// groupNames names each group by what its addresses alone share, as in "Product
// B". Failing that it has a number and its leading page, as in "Article group 2
// (/article/87a9)", and keeps those for as long as it has that page.
func (t *trainer) groupNames(groups []readingGroup) []string {
	series, everywhere := make([]map[string]int, len(groups)), map[string]int{}
	for i, g := range groups {
		series[i] = map[string]int{}
		for _, address := range g.public {
			series[i][seriesOf(address)]++
			everywhere[seriesOf(address)]++
		}
	}
	names, taken := make([]string, len(groups)), map[string]bool{}
	for i, g := range groups {
		own := seriesOf(g.public[0])
		if own != "" && float64(series[i][own]) >= dominantShare*float64(max(len(g.public), everywhere[own])) {
			names[i] = terms.Capitalized(own)
		}
		for _, former := range t.Former {
			label, leader, _ := strings.Cut(strings.TrimSuffix(former.Name, ")"), " (")
			if names[i] == "" && former.Origin == FromReaders && slices.Contains(g.public, leader) {
				names[i], taken[label] = former.Name, true
			}
		}
	}
	for i, g := range groups {
		for n := 1; names[i] == ""; n++ {
			label := terms.Capitalized(fmt.Sprintf("%s group %d", folderName(g.public[0]), n))
			if !taken[label] {
				names[i], taken[label] = fmt.Sprintf("%s (%s)", label, g.public[0]), true
			}
		}
	}
	return names
}

// folderName is the innermost name in an address: "product" for /shop/product/B12.
func folderName(address string) string {
	if names := routeOf(address).names; len(names) > 0 {
		return names[len(names)-1]
	}
	return "page"
}

// seriesOf is "product B" for /product/B12, and empty unless an id is letters and then a number.
func seriesOf(address string) string {
	id := path.Base(site.FolderOf(address))
	letters := strings.TrimRight(id, "0123456789-_")
	if letters == "" || letters == id || strings.ContainsFunc(letters, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return ""
	}
	return folderName(address) + " " + letters
}
