package content

import (
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/mining/terms"
)

// A vocabulary numbers terms and weighs them: the paper's site dictionary.
type vocabulary struct {
	known map[string]int32
	added map[string]int32 // by a reader, and not yet in use
	weighting
}

// A weighting is what training learned of how to turn counts into a vector.
type weighting struct {
	Rarity    []float32 // inverse document frequency, by term
	NewRarity float32   // of a term that training never saw
	MaxTerms  int       // of one page
}

const (
	termBudget   = 16_000_000 // over all pages; each term costs 16 bytes with its posting
	minPageTerms = 48
	maxPageTerms = 4096
)

func newWeighting(pagesWithTerm []int32, pages int) weighting {
	rarity := func(n int32) float32 { return float32(math.Log(float64(pages+2) / (float64(n) + 0.5))) }
	w := weighting{
		Rarity:    make([]float32, len(pagesWithTerm)),
		NewRarity: rarity(1),
		MaxTerms:  min(max(termBudget/max(pages, 1), minPageTerms), maxPageTerms),
	}
	for term, n := range pagesWithTerm {
		w.Rarity[term] = rarity(max(n, 1))
	}
	return w
}

func (w *weighting) rarity(term int32) float32 {
	if int(term) < len(w.Rarity) {
		return w.Rarity[term]
	}
	return w.NewRarity
}

// weigh turns a page's Terms from frequencies into a unit TF-IDF vector.
func (w *weighting) weigh(p *document) {
	var heaviest float32
	for i, e := range p.Terms {
		p.Terms[i].Weight *= w.rarity(e.ID)
		heaviest = max(heaviest, p.Terms[i].Weight)
	}
	if p.Terms = sparse.Unit(p.Terms, w.MaxTerms); len(p.Terms) > 0 {
		p.Norm = heaviest / p.Terms[0].Weight
	}
}

func newVocabulary(list []string, w weighting) vocabulary {
	v := vocabulary{known: make(map[string]int32, len(list)), added: map[string]int32{}, weighting: w}
	for id, term := range list {
		v.known[term] = int32(id)
	}
	return v
}

func (v *vocabulary) size() int { return len(v.known) + len(v.added) }

func (v *vocabulary) list() []string {
	list := make([]string, v.size())
	for _, ids := range []map[string]int32{v.known, v.added} {
		for term, id := range ids {
			list[id] = term
		}
	}
	return list
}

func (v *vocabulary) find(term string) (int32, bool) {
	id, ok := v.known[term]
	if !ok {
		id, ok = v.added[term]
	}
	return id, ok
}

func (v *vocabulary) add(term string) int32 {
	id, ok := v.find(term)
	if !ok {
		id = int32(v.size())
		v.added[strings.Clone(term)] = id
	}
	return id
}

// fork returns a vocabulary that can grow while v is in use.
func (v vocabulary) fork() vocabulary {
	v.added = map[string]int32{}
	return v
}

// absorb takes over what was added to a fork.
func (v *vocabulary) absorb(fork *vocabulary) {
	maps.Copy(v.known, fork.added)
	clear(fork.added)
}

// query is the vector of a few words, read in each of the given languages.
// Terms that no page has count towards its length of 1.
func (v *vocabulary) query(words string, languages ...terms.Language) (query sparse.Vector) {
	var stems []string
	for _, word := range terms.Words(words) {
		for _, language := range languages {
			stems = language.Append(stems, word)
		}
	}
	slices.Sort(stems)
	stems = slices.Compact(stems)
	for _, stem := range stems {
		id, ok := v.find(stem)
		if !ok {
			id = unknownTerm
		}
		query = append(query, sparse.Entry{ID: id, Weight: v.rarity(id)})
	}
	return slices.DeleteFunc(sparse.Unit(query, len(query)), func(e sparse.Entry) bool { return e.ID == unknownTerm })
}
