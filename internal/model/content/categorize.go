package content

import (
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// categorize finds the site's categories, and puts every page in its own.
func (t *trainer) categorize() {
	spellings := t.reader.spellings()
	t.addOwnersCategories()
	t.addDeclaredCategories(spellings)
	if len(t.Settings.Keywords) == 0 {
		t.addDerivedCategories(spellings)
	}
	if len(t.Groups) == 0 {
		t.addSections()
	}
	s := t.borrow()
	defer t.scratch.Put(s)
	for i, address := range t.History.Pages.Addresses() {
		id := site.PageID(i)
		if source := t.sources[id]; source != nil {
			t.pages[id].Categories = t.classify(source, t.pages[id], s)
		} else if !t.isReadTogether(id) {
			t.Addresses[id].Categories = t.classifyAddress(address, s)
		}
		for _, c := range t.CategoriesOf(id) {
			if t.Listed(id) || t.Groups[c].isFromLog() && t.isPublic(id) {
				t.Groups[c].Members = append(t.Groups[c].Members, id)
			}
		}
	}
	for _, c := range t.Groups {
		slices.SortFunc(c.Members, t.newer)
	}
	t.indexCategories()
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
	for _, language := range t.Languages {
		t.reader.appendTerms(nil, words, language, false)
	}
	vector := t.vocabulary.query(words, t.Languages...)
	return category{Name: name, Origin: origin, Keywords: keywords, Terms: vector}
}
