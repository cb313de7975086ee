package segments

import (
	"math"
	"slices"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A sorting is a population, with a portrait of each of its groups.
type sorting struct {
	*Population
	classes  []*portrait
	unplaced [reasons]*portrait
}

// fit settles the plan's classes on all of the sample's requests, and returns each reader's class.
func (t *training) fit(p *plan) (*tastes.Mixture, []int) {
	s := &t.sample
	if s.corpus.Evidence = p.evidence; p.basis == OnReading {
		m, members := s.corpus.Refine(s.all, tastes.Wholly(p.start, p.classes), p.cycles)
		return m, tastes.Likeliest(members)
	}
	classOf := slices.Repeat([]int{None}, len(s.readers))
	for i, r := range s.readers {
		if r.member != None {
			classOf[i] = t.current[r.member]
		}
	}
	return s.corpus.Estimate(s.all, tastes.Wholly(classOf, p.classes), tastes.Doubt), classOf
}

// tastesOf extends a mixture to every page that anyone asked for.
func (s *sample) tastesOf(m *tastes.Mixture) Tastes {
	v := s.vocabulary
	for i := range v.History.People {
		wanted(&v.History.People[i], false, func(_ site.Time, page site.PageID) { v.itemOf(want{page: page}) })
	}
	if v.History.Since != 0 { // people who are not at hand may have asked for any
		for page := range v.ofPage {
			v.itemOf(want{page: site.PageID(page)})
		}
	}
	m.Cover(v.items)
	items := make([]int32, len(v.ofPage))
	for page, item := range v.ofPage {
		items[page] = max(item, 0)
	}
	return Tastes{Mixture: tastes.Mixture{Evidence: m.Evidence, Priors: m.Priors, Items: m.Items, Periods: m.Periods}, Categories: len(v.Topics.Names), Items: items, Ends: s.ends}
}

// newcomersClass is the class of someone of an initial class who has read nothing, or None.
// Where classes were found in reading, most of their kind must be in one, and far more than of everyone.
func (t *training) newcomersClass(p *plan, initial int, sizes []int) int {
	if initial == None || p.basis == OnRegistration {
		return initial
	}
	priors := t.model.Tastes.Mixture.Prior(nil, groupOf(initial))
	if class := softmax.Best(priors); math.Exp(priors[class]) >= max(0.5, largeLift*share(sizes[class], sum(sizes))) {
		return class
	}
	return None
}

// sortEveryone places and counts all the site's people, given the class of each initial class's newcomers.
func (t *training) sortEveryone(p *plan, newcomers []int) (*sorting, error) {
	v := t.sample.vocabulary
	all := &sorting{Population: t.newPopulation(p, newcomers)}
	portraits := make([]*portrait, len(all.Groups))
	for group := range portraits {
		portraits[group] = newPortrait(v)
		portraits[group].headcount = &all.Groups[group]
	}
	all.classes, all.unplaced = portraits[:p.classes], [reasons]*portrait(portraits[p.classes:])

	c := &counter{Population: all.Population, lister: t.wants}
	for _, r := range all.Registered {
		c.count(&session.Person{Key: r.Key}, 1)
	}
	people, room, counts := portraitPeople, portraitWants, make([]float64, len(v.features))
	for person, err := range t.History.Everyone() {
		if err != nil {
			return nil, err
		}
		if t.Each != nil {
			t.Each(person)
		}
		if person.Nobody {
			continue
		}
		if group := c.add(person, 1); len(c.wants) >= leastPages && people > 0 && room > 0 {
			portraits[group].study(person, c.wants, counts)
			people, room = people-1, room-len(c.wants)
		}
	}
	return all, nil
}

// newPopulation has counted nobody.
func (t *training) newPopulation(p *plan, newcomers []int) *Population {
	all := &Population{
		Basis: p.basis, Classes: p.classes, Tastes: t.model.Tastes, Newcomers: newcomers, Unlisted: t.wants.unlisted,
		Groups: make([]headcount, p.classes+reasons), Placed: map[site.PersonKey]placement{},
	}
	for category := range t.Topics.Names {
		all.Searches = append(all.Searches, t.sample.vocabulary.itemOf(want{page: site.NoPage, category: int32(category)}))
	}
	for _, u := range t.users {
		r := registration{u.key, placement{None, None}}
		if member := t.members.indexOf(u.key); member != None {
			r.Member = placement{t.initial[member], t.current[member]}
		}
		all.Registered = append(all.Registered, r)
	}
	return all
}

// classesOf returns each member's class, or None.
func (all *sorting) classesOf(m members) []int {
	classes := slices.Repeat([]int{None}, len(m))
	for i, u := range m {
		if placed, ok := all.Placed[u.key]; ok {
			classes[i] = placed.Class
		}
	}
	return classes
}
