package segments

import (
	"math"
	"slices"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A population is all of a site's people, sorted into a plan's classes.
type population struct {
	size     int
	classes  []*portrait
	unplaced [reasons]*portrait
	ofMember []int // each member's class, or None
	users    []placedUser
}

type placedUser struct {
	key            site.PersonKey
	initial, class int
}

// Why someone is in no segment.
const (
	onePage = iota
	tooLittle
	unlikeAny
	reasons
)

var reasonTexts = [reasons]string{"Left after one page", "Too little history", "No segment fits"}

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
func (t *training) sortEveryone(p *plan, newcomers []int) (*population, error) {
	all := &population{ofMember: make([]int, len(t.members))}
	for range p.classes {
		all.classes = append(all.classes, newPortrait(t.sample.vocabulary))
	}
	for reason := range reasons {
		all.unplaced[reason] = newPortrait(t.sample.vocabulary)
	}
	var wants []want
	var requests []tastes.Request
	evidence, counts := make([]float64, p.classes), make([]float64, len(t.sample.vocabulary.features))
	people, room, read := portraitPeople, portraitWants, &t.model.Tastes
	place := func(key site.PersonKey, person *session.Person) {
		member, class := t.members.indexOf(key), None
		initial := t.initialOf(member)
		wants = t.wants.of(person, false, wants)
		switch requests = t.sample.requestsOf(wants, requests); {
		case member != None && p.basis == OnRegistration:
			class = t.current[member]
		case member != None && len(requests) < leastPages:
			class = newcomers[initial]
		case p.classes > 1 && len(requests) >= leastPages:
			clear(evidence)
			for _, r := range requests {
				read.Mixture.Add(evidence, r, 1)
			}
			class = read.classOf(initial, evidence, len(requests))
		}
		group := all.unplaced[whyUnplaced(person, len(wants))]
		if class != None {
			group = all.classes[class]
		}
		all.size++
		if group.count(person); len(wants) >= leastPages && people > 0 && room > 0 {
			group.study(person, wants, counts)
			people, room = people-1, room-len(wants)
		}
		if member != None {
			all.ofMember[member] = class
		}
		if key.IsUser() && class != None {
			all.users = append(all.users, placedUser{key, initial, class})
		}
	}
	seen := make([]bool, len(t.users))
	for person, err := range t.History.Everyone() {
		if err != nil {
			return nil, err
		}
		if t.Each != nil {
			t.Each(person)
		}
		if !person.Nobody {
			place(person.Key, person)
		}
		if at, found := slices.BinarySearchFunc(t.users, person.Key, byKey); found {
			seen[at] = true
		}
	}
	for i, u := range t.users {
		if !seen[i] {
			place(u.key, u.past)
		}
	}
	return all, nil
}

func whyUnplaced(person *session.Person, wants int) int {
	switch {
	case wants == 1 && len(person.Trail) > 0 && len(person.Feedback) == 0:
		return onePage
	case wants < enoughPages:
		return tooLittle
	}
	return unlikeAny
}
