package content

import (
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/mining/sparse"
)

// applyOwnersKeywords lays the owner's keyword lists over the categories that
// were found without them, so that each list changes its own category alone.
func (t *trainer) applyOwnersKeywords() {
	for _, name := range slices.Sorted(maps.Keys(t.Settings.Keywords)) {
		keywords := t.Settings.Keywords[name]
		if c, found := t.Named(name); found {
			t.edit(&t.groups[c], keywords)
		} else if strings.TrimSpace(name) != "" {
			own := t.keywordCategory(name, FromOwner, keywords)
			own.Added = own.Terms
			t.addCategory(own)
		}
	}
}

// addedWeight is the length of the added keywords' vector, beside 1 for a category's own terms.
const addedWeight = 0.3

// edit gives a category other keywords. It keeps the many lesser terms that are not among its keywords.
func (t *trainer) edit(c *category, keywords []string) {
	had, has := t.termsOf(c.Keywords), t.termsOf(append([]string{c.Name}, keywords...))
	c.Added = sparse.Unit(except(has, slices.Concat(had, t.termsOf([]string{c.Name}))), categoryTerms)
	c.Terms = except(except(c.Terms, except(had, has)), c.Added)
	for _, e := range c.Added {
		e.Weight *= addedWeight
		c.Terms = append(c.Terms, e)
	}
	c.Terms, c.Keywords, c.Edited = sparse.Unit(c.Terms, len(c.Terms)), keywords, c.Origin != FromOwner
}

func except(terms, others sparse.Vector) sparse.Vector {
	return slices.DeleteFunc(slices.Clone(terms), func(e sparse.Entry) bool {
		return slices.ContainsFunc(others, func(other sparse.Entry) bool { return other.ID == e.ID })
	})
}

// withOwners adds to a page's categories those that the owner's keywords put it in.
func (m *Categories) withOwners(found []int, terms sparse.Vector, s *scratch) []int {
	for _, c := range m.closest(terms, addedTerms, s) {
		if !slices.Contains(found, c) {
			found = append(found, c)
		}
	}
	return found
}
