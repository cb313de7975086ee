package segments

import (
	"cmp"
	"maps"
	"slices"

	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A Population is all of a site's people, sorted into a training's classes. It keeps all that
// it takes to place someone, so that it can follow the people who change. It can be stored by gob.
type Population struct {
	Basis      Basis
	Classes    int
	Tastes     Tastes
	Searches   []int32 // the item of each category, or 0
	Unlisted   site.PageID
	Newcomers  []int          // by initial class, the class of someone who has read nothing
	Registered []registration // in order of key

	Groups []headcount                  // the classes, and then the reasons for being in none
	Placed map[site.PersonKey]placement // the users who have a class

	Segments []int // by class; None for one that is no segment
	Rejected int   // the reason that is given for the people of such a class
}

type placement struct{ Initial, Class int }

type registration struct {
	Key    site.PersonKey
	Member placement // after the rounds; None twice for a user who has no initial class
}

// Why someone is in no segment.
const (
	onePage = iota
	tooLittle
	unlikeAny
	reasons
)

var reasonTexts = [reasons]string{"Left after one page", "Too little history", "No segment fits"}

func (all *Population) size() (people int) {
	for _, group := range all.Groups {
		people += group.Size
	}
	return people
}

func (all *Population) registrationOf(key site.PersonKey) (_ placement, registered bool) {
	if key.IsUser() {
		if at, found := slices.BinarySearchFunc(all.Registered, key, func(r registration, key site.PersonKey) int { return cmp.Compare(r.Key, key) }); found {
			return all.Registered[at].Member, true
		}
	}
	return placement{None, None}, false
}

// Counter returns a function that counts someone, given the sign 1, or takes them out again, given -1.
// Of the topics it needs only OfQuery, which must be that of the training.
func (all *Population) Counter(topics Topics) func(p *session.Person, sign int) {
	topics = topics.remembering()
	c := &counter{Population: all, lister: wantLister{topics: &topics, unlisted: all.Unlisted}}
	return func(p *session.Person, sign int) {
		if !p.Nobody {
			c.add(p, sign)
		}
	}
}

// A counter holds the memory that placing people takes.
type counter struct {
	*Population
	lister wantLister
	wants  []want // of the last person
}

// add is count for a population in which a registered user who has done nothing is counted already.
func (c *counter) add(p *session.Person, sign int) (group int) {
	if _, registered := c.registrationOf(p.Key); !registered {
		return c.count(p, sign)
	}
	was, is := &session.Person{Key: p.Key}, p
	if sign < 0 {
		was, is = is, was
	}
	c.count(was, -1)
	return c.count(is, 1)
}

func (c *counter) count(p *session.Person, sign int) (group int) {
	c.wants = c.lister.of(p, false, c.wants)
	placed := c.place(p.Key)
	switch group = placed.Class; {
	case group == None:
		group = c.Classes + whyUnplaced(p, len(c.wants))
	case p.Key.IsUser() && sign > 0:
		c.Placed[p.Key] = placed
	case p.Key.IsUser():
		delete(c.Placed, p.Key)
	}
	c.Groups[group].add(p, sign)
	return group
}

// place finds the class of the person who has the counter's wants.
func (c *counter) place(key site.PersonKey) placement {
	member, _ := c.registrationOf(key)
	if member.Initial != None && c.Basis == OnRegistration {
		return member
	}
	var room [maxClasses]float64
	evidence, requests := room[:c.Classes], 0
	for _, w := range c.wants {
		if item := c.itemOf(w); item != 0 {
			c.Tastes.Mixture.Add(evidence, tastes.Request{Item: item, Period: int32(periodOf(c.Tastes.Ends, w.time))}, 1)
			requests++
		}
	}
	switch {
	case member.Initial != None && requests < leastPages:
		return placement{member.Initial, c.Newcomers[member.Initial]}
	case c.Classes > 1:
		return placement{member.Initial, c.Tastes.classOf(member.Initial, evidence, requests)}
	}
	return placement{member.Initial, None}
}

// itemOf returns 0 for something that has no feature, or that the training did not know.
func (all *Population) itemOf(w want) int32 {
	items, i := all.Tastes.Items, int(w.page)
	if w.page == site.NoPage {
		items, i = all.Searches, int(w.category)
	}
	if i >= len(items) {
		return 0
	}
	return items[i]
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

// Report gives the training's model the figures of its segments and of the people in none, and each user's segment.
func (all *Population) Report(m *Model) {
	var unplaced [reasons]headcount
	for reason := range unplaced {
		unplaced[reason].absorb(all.Groups[all.Classes+reason])
	}
	everyone := all.size()
	for class, segment := range all.Segments {
		if segment == None {
			unplaced[all.Rejected].absorb(all.Groups[class])
		} else {
			m.Segments[segment].Group = all.Groups[class].group(everyone)
		}
	}
	m.Report.Unplaced, m.Users, m.Assignments = nil, slices.Sorted(maps.Keys(all.Placed)), nil
	for reason, people := range unplaced {
		if people.Size > 0 {
			m.Report.Unplaced = append(m.Report.Unplaced, Unplaced{reasonTexts[reason], people.group(everyone)})
		}
	}
	for _, key := range m.Users {
		m.Assignments = append(m.Assignments, Assignment{int8(all.Placed[key].Initial), int8(all.Segments[all.Placed[key].Class])})
	}
}
