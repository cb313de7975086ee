package content

import (
	"slices"
	"strings"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/site"
)

// categorize finds the site's categories, and puts every page in its own.
func (t *trainer) categorize() {
	t.addDeclaredCategories(t.spellings)
	t.addDerivedCategories(t.spellings)
	if len(t.groups) == 0 {
		t.addSections()
	}
	t.applyOwnersKeywords()
	s := t.borrow()
	defer t.scratch.Put(s)
	for i, address := range t.History.Pages.Addresses() {
		id := site.PageID(i)
		if source := t.sources[id]; source != nil {
			t.addresses[id].Categories = t.classify(source, t.documents[id], s)
		} else {
			t.addresses[id].Categories = t.classifyAddress(id, address, s)
		}
		for _, c := range t.Of(id) {
			if t.catalogue.Page(id).Listed || (t.groups[c].isFromLog() || t.catalogue.Size() == 0) && t.isPublic(id) {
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

// keywordCategory is a category that is known by its name and a few words.
func (t *trainer) keywordCategory(name, origin string, keywords []string) category {
	return category{Name: name, Origin: origin, Keywords: keywords, Terms: t.termsOf(append([]string{name}, keywords...))}
}

// termsOf adds keywords to the vocabulary even if no page has them, since a later page may.
func (t *trainer) termsOf(keywords []string) sparse.Vector {
	words := strings.Join(keywords, "\n")
	for _, language := range t.languages {
		t.reader.appendTerms(nil, words, language, false)
	}
	return t.vocabulary.query(words, t.languages...)
}
