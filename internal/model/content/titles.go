package content

import (
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/site"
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

// A titleIndex lists, by key, the listed pages whose title has it.
type titleIndex map[key][]site.PageID

func (x titleIndex) replace(old, d *document) {
	if old.Listed == d.Listed && slices.Equal(old.TitleKeys, d.TitleKeys) {
		return
	}
	for _, k := range old.TitleKeys {
		x[k] = slices.DeleteFunc(x[k], func(id site.PageID) bool { return id == d.ID })
	}
	for i, k := range d.TitleKeys {
		if d.Listed && !slices.Contains(d.TitleKeys[:i], k) {
			x[k] = append(x[k], d.ID)
		}
	}
}

func hasPhrase(title, phrase []key) bool {
	for ; len(title) >= len(phrase); title = title[1:] {
		if slices.Equal(title[:len(phrase)], phrase) {
			return true
		}
	}
	return false
}
