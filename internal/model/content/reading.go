package content

import (
	"cmp"
	"fmt"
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

// Reading returns the part of a stored model that another training can take over.
func (s *Stored) Reading() Reading {
	// The later terms are of categories' names.
	terms := newVocabulary(s.Terms[:len(s.Weighting.Rarity)], s.Weighting).known
	return Reading{s.Digest, s.documents, s.neighbours, terms, s.Weighting, s.Spellings}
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
