package content

import (
	"cmp"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/mining/topics"
	"example.com/usher/internal/site"
)

const (
	maxDerived  = 24
	topicSample = 5000 // pages
	// declaredShare is the share of pages with categories of their own from which no more are derived.
	declaredShare = 1.0 / 3
)

// addDerivedCategories derives categories from the text of the listed articles that declare none.
func (t *trainer) addDerivedCategories(spellings spellings) {
	pages := slices.DeleteFunc(t.listedPages(), func(p *document) bool { return t.declaredCategories(t.sources[p.ID]) != nil })
	if float64(t.catalogue.Size()-len(pages)) >= declaredShare*float64(t.catalogue.Size()) {
		return
	}
	pages = t.sample(slices.DeleteFunc(pages, func(p *document) bool { return t.catalogue.Page(p.ID).Kind == site.Directory }))
	labels := t.labelsOf(pages, spellings)
	candidates := make([]topics.Candidate, len(labels))
	for i, l := range labels {
		candidates[i] = topics.Candidate{Terms: l.terms, Documents: l.pages, Appeal: l.appeal() * spellings[l.terms[len(l.terms)-1]].standalone()}
	}
	k := min(int(3*math.Sqrt(float64(len(pages)))), maxDerived)
	chosen := topics.Choose(vectorsOf(pages), candidates, k, categoryTerms)
	slices.SortStableFunc(chosen, func(a, b topics.Topic) int { return len(labels[b.Candidate].pages) - len(labels[a.Candidate].pages) })
	for _, topic := range chosen {
		t.addCategory(category{Name: labels[topic.Candidate].name(), Origin: FromText, Keywords: spellings.keywords(topic.Terms), Terms: topic.Terms})
	}
}

// sample picks pages by a hash of their addresses, so that it stays nearly the same as the site grows.
func (t *trainer) sample(pages []*document) []*document {
	hashes := make([]uint64, len(t.documents))
	for _, p := range pages {
		hashes[p.ID] = xxhash.Sum64String(t.sources[p.ID].URL)
	}
	slices.SortFunc(pages, func(a, b *document) int { return cmp.Compare(hashes[a.ID], hashes[b.ID]) })
	return pages[:min(len(pages), topicSample)]
}
