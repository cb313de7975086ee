package content

import (
	"cmp"
	"fmt"
	"maps"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
	"example.com/usher/internal/version"
)

// A Reading is what a training made of the pages' texts alone. While those stay the same, the next can take it over.
type Reading struct {
	digest     uint64
	documents  []*document // nil until the pages are read
	neighbours []*atomic.Pointer[nearestPages]
	terms      map[string]int32
	weighting  weighting
	spellings  spellings
}

// Reading takes apart a model to which no page has been put. The model can't be used afterwards.
func (m *Model) Reading() Reading {
	t := m.Texts
	// The later terms are of categories' names.
	maps.DeleteFunc(t.vocabulary.known, func(_ string, id int32) bool { return int(id) >= len(t.vocabulary.Rarity) })
	return Reading{t.digest, t.documents, t.neighbours, t.vocabulary.known, t.vocabulary.weighting, t.spellings}
}

// For returns r if it is of these pages, and gives them the languages that it found. Otherwise it returns an empty reading.
func (r Reading) For(pages []site.Page) Reading {
	if digest := digestOf(pages); digest != r.digest {
		return Reading{digest: digest}
	}
	for i := range pages { // a history numbers them first
		pages[i].Language = cmp.Or(pages[i].Language, string(r.documents[i].Language))
	}
	return r
}

// digestOf covers all that a reader reads, and the program, which another release may do differently.
func digestOf(pages []site.Page) uint64 {
	hash := xxhash.New()
	write := func(texts ...string) {
		for _, text := range texts {
			hash.WriteString(text)
			hash.WriteString("\x00")
		}
	}
	write(version.String())
	for i := range pages {
		p := &pages[i]
		write(p.URL, fmt.Sprint(p.Gone, p.InCatalogue()), p.Language, p.Title, p.Summary, p.Text)
		for _, a := range p.Attributes {
			for text := range a.Texts() {
				write(a.Name, text)
			}
		}
	}
	return hash.Sum64()
}
