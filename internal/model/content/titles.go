package content

import (
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/mining/terms"
)

// A key stands for a word of a title or a query. It is a term's number, or a
// negative hash of a word that has no term, such as a stop word.
type key = int32

const unknownTerm key = math.MaxInt32

// keys lists the keys of a few words, in order.
func (v *vocabulary) keys(words string, language terms.Language) (keys []key) {
	var stems []string
	for _, word := range terms.Words(words) {
		if stems = language.Append(stems[:0], word); len(stems) == 0 {
			keys = append(keys, ^key(xxhash.Sum64String(strings.ToLower(word))>>33))
		}
		for _, stem := range stems {
			id, ok := v.find(stem)
			if !ok {
				id = unknownTerm
			}
			keys = append(keys, id)
		}
	}
	return keys
}

// A titleIndex holds, in order, each pair of a key and a page whose title has
// it. The page is the lower half.
type titleIndex []uint64

func (m *Model) titlesOf(recent bool) (index titleIndex) {
	for id, shelf := range m.search.shelves {
		if p := m.pages[id]; shelf.recent == recent && p != nil && p.Card.Listed {
			for _, k := range p.TitleKeys {
				index = append(index, firstPair(k)|uint64(id))
			}
		}
	}
	slices.Sort(index)
	return slices.Compact(index)
}

func firstPair(k key) uint64 { return uint64(uint32(k)) << 32 }

func (x titleIndex) with(k key) titleIndex {
	from, _ := slices.BinarySearch(x, firstPair(k))
	to, _ := slices.BinarySearch(x, firstPair(k)|math.MaxUint32)
	return x[from:to]
}

func hasPhrase(title, phrase []key) bool {
	for ; len(title) >= len(phrase); title = title[1:] {
		if slices.Equal(title[:len(phrase)], phrase) {
			return true
		}
	}
	return false
}
