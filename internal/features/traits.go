package features

import (
	"slices"

	"example.com/usher/internal/site"
)

// A Trait is a segment, or something that a registration says, such as an age group, by number.
type Trait int32

// traitCounts hold what the people with each trait have wanted.
type traitCounts struct {
	Rows []row // by trait
}

func (t *traitCounts) add(traits []Trait, page site.PageID) {
	for _, trait := range traits {
		t.Rows = site.Pad(t.Rows, int(trait)+1)
		t.Rows[trait].add(cell{Page: page, Next: 1})
	}
}

func (t traitCounts) clone() traitCounts {
	t.Rows = slices.Clone(t.Rows)
	for i := range t.Rows {
		t.Rows[i].Cells = slices.Clone(t.Rows[i].Cells)
	}
	return t
}

// gather writes the mean and the greatest of the shares that a page has among those who share each of a person's traits.
func (t *traitCounts) gather(traits []Trait, p *pool, mean, most column) {
	const prior = 20
	for _, trait := range traits {
		if int(trait) >= len(t.Rows) {
			continue
		}
		r := &t.Rows[trait]
		for _, c := range r.Cells {
			share := c.Next / (r.Sum.Next + prior)
			at := p.slots[c.Page]
			if share > slight && at == dump {
				at = p.admit(c.Page)
			}
			p.columns[mean][at] += share / float32(len(traits))
			p.columns[most][at] = max(p.columns[most][at], share)
		}
	}
}

// People tells what is known of registered users beside what they did. It has no ids.
type People map[site.PersonKey]Person

// A Person is what is known of someone beside their trail.
type Person struct {
	Traits    []Trait
	Interests site.Interests
}

// PersonAt tells what was known of someone at the end of a trail, so that a replay learns nothing from what came after.
type PersonAt func(site.PersonKey, site.Trail) Person

// Of takes a nil PersonAt to know nothing.
func (at PersonAt) Of(key site.PersonKey, trail site.Trail) Person {
	if at == nil {
		return Person{}
	}
	return at(key, trail)
}

func (s *Set) gatherPeers() { s.Counts.Traits.gather(s.Traits, &s.pool, colPeers, colPeersMost) }
