package content

import (
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// categorize finds the site's categories, and puts every page in its own.
func (t *trainer) categorize() {
	t.addOwnersCategories()
	t.addDeclaredCategories(t.spellings)
	if len(t.Settings.Keywords) == 0 {
		t.addDerivedCategories(t.spellings)
	}
	if len(t.groups) == 0 {
		t.addSections()
	}
	s := t.borrow()
	defer t.scratch.Put(s)
	for i, address := range t.History.Pages.Addresses() {
		id := site.PageID(i)
		if source := t.sources[id]; source != nil {
			t.addresses[id].Categories = t.classify(source, t.documents[id], s)
		} else if !t.isReadTogether(id) {
			t.addresses[id].Categories = t.classifyAddress(address, s)
		}
		for _, c := range t.Of(id) {
			if t.catalogue.Page(id).Listed || t.groups[c].isFromLog() && t.isPublic(id) {
				t.groups[c].Members = append(t.groups[c].Members, id)
			}
		}
	}
	for i, c := range t.groups {
		slices.SortFunc(c.Members, t.newer)
		t.groups[i].Listings = slices.DeleteFunc(slices.Clone(c.Members), func(id site.PageID) bool { return t.KindOf(id) != site.Directory })
	}
	t.reindex()
}

func (t *trainer) addOwnersCategories() {
	for _, name := range slices.Sorted(maps.Keys(t.Settings.Keywords)) {
		if keywords := t.Settings.Keywords[name]; strings.TrimSpace(name) != "" {
			t.addCategory(t.keywordCategory(name, FromOwner, keywords))
		}
	}
}

// keywordCategory is a category that is known by its name and a few words. They
// join the vocabulary even if no page has them, since a later page may.
func (t *trainer) keywordCategory(name, origin string, keywords []string) category {
	words := name + "\n" + strings.Join(keywords, "\n")
	for _, language := range t.languages {
		t.reader.appendTerms(nil, words, language, false)
	}
	vector := t.vocabulary.query(words, t.languages...)
	return category{Name: name, Origin: origin, Keywords: keywords, Terms: vector}
}
