package mailing

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// languageAttributes are the fields of a registration that may state the user's language.
var languageAttributes = []string{"language", "locale", "lang"}

// languagesFor orders the site's languages for a reader: the one that they stated, then by
// their own views, then by the site's pages. It has "" alone where no page's language is known.
func (r *run) languagesFor(profile *engine.Profile) []string {
	if len(r.languages) == 0 {
		return []string{""}
	}
	votes := map[string]int{}
	for _, view := range profile.Views {
		votes[r.engine.LanguageOf(view.Page)]++
	}
	for _, name := range languageAttributes {
		votes[site.BaseLanguage(profile.User.Attributes[name])] += len(profile.Views) + 1
	}
	return slices.SortedFunc(maps.Keys(r.languages), func(a, b string) int {
		return cmp.Or(votes[b]-votes[a], r.languages[b]-r.languages[a], cmp.Compare(a, b))
	})
}

// onlyIn is the filter that keeps a digest to one language, and so keeps a page from standing beside its translation.
func (r *run) onlyIn(language string) string {
	if len(r.languages) < 2 {
		return ""
	}
	return `!has(language) || lower(language) == ` + strconv.Quote(language) + ` || lower(language) startsWith ` + strconv.Quote(language+"-")
}
