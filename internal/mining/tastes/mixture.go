package tastes

import (
	"cmp"
	"math"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/mining/vec"
)

// A Mixture says what each class asks for. Its tables have a column for each class, and hold logarithms.
type Mixture struct {
	Evidence float64 // as for a Corpus
	Priors   Table   // by group, P(class | group)
	Features Table   // the lift: how many times more often than everyone the class asks for a feature
	Items    Table   // the mean of the lifts of an item's parts
	Periods  Table   // what makes the lifts of a period's features a distribution again
}

// Classes is the number of classes.
func (m *Mixture) Classes() int { return m.Priors.Width }

// Add adds the evidence of one request to each class's score.
func (m *Mixture) Add(scores []float64, r Request, weight float64) {
	period := m.Periods.Row(int(r.Period))
	for class, lift := range m.Items.Row(int(r.Item))[:len(scores)] {
		scores[class] += weight * float64(lift-period[class])
	}
}

// Prior appends the scores that a person of a group starts with.
func (m *Mixture) Prior(scores []float64, group int) []float64 {
	for _, prior := range m.Priors.Row(group) {
		scores = append(scores, float64(prior))
	}
	return scores
}

// posterior returns P(class | person), in the memory of buffer.
func (m *Mixture) posterior(p *Person, buffer []float64) []float64 {
	scores := m.Prior(buffer[:0], p.Group)
	for _, r := range p.Requests {
		m.Add(scores, r, m.Evidence)
	}
	softmax.Normalize(scores)
	return scores
}

// Members is the E step. It has a row for each person: their shares in the classes.
func (m *Mixture) Members(people []Person) Table {
	members := NewTable(len(people), m.Classes())
	var posterior []float64
	for i := range people {
		posterior = m.posterior(&people[i], posterior)
		for class, p := range posterior {
			members.Row(i)[class] = float32(p)
		}
	}
	return members
}

// Wholly returns the members' table in which each person is in one class, or in none if theirs is negative.
func Wholly(classOf []int, classes int) Table {
	members := NewTable(len(classOf), classes)
	for i, class := range classOf {
		if class >= 0 {
			members.Row(i)[class] = 1
		}
	}
	return members
}

// Likeliest returns each person's class, given the members' table.
func Likeliest(members Table) []int {
	classOf := make([]int, len(members.Values)/members.Width)
	for i := range classOf {
		classOf[i] = softmax.Best(members.Row(i))
	}
	return classOf
}

// Doubt is the usual strength of the prior that a class is like everyone, in requests for each feature.
const Doubt = 3

// Estimate is the M step. A lift is the class's requests for a feature over those that everyone's
// habits in the same periods would give, with doubt added to both. It costs O((requests + parts + periods × features) × classes).
func (c *Corpus) Estimate(people []Person, members Table, doubt float32) *Mixture {
	classes := members.Width
	items, periods, groups := NewTable(len(c.items), classes), NewTable(len(c.usual), classes), NewTable(c.groups, classes)
	for i := range people {
		p := &people[i]
		addTo(groups.Row(p.Group), members.Row(i), 1)
		for class, share := range members.Row(i) {
			const slight = 1e-3
			if share < slight {
				continue
			}
			share *= p.weight()
			for _, r := range p.Requests {
				items.Values[int(r.Item)*classes+class] += share
				periods.Values[int(r.Period)*classes+class] += share
			}
		}
	}
	lifts, expected := NewTable(len(c.overall), classes), make([]float32, len(c.overall))
	for item, parts := range c.items {
		requests := items.Row(item)
		for _, part := range parts {
			addTo(lifts.Row(int(part.Feature)), requests, part.Share)
		}
	}
	for class := range classes {
		clear(expected)
		for period, usual := range c.usual {
			vec.AddScaled(expected, periods.Row(period)[class], usual)
		}
		for feature, granule := range c.granules {
			lift, prior := &lifts.Values[feature*classes+class], max(doubt*granule, math.SmallestNonzeroFloat32)
			*lift = (*lift + prior) / (expected[feature] + prior)
		}
	}
	m := c.Of(lifts)
	m.Priors = priorsOf(groups)
	return m
}

// Of returns the mixture with the given lifts, which are above 0, in which all classes are equally likely. It takes the table over.
func (c *Corpus) Of(lifts Table) *Mixture {
	classes := lifts.Width
	m := &Mixture{c.Evidence, NewTable(c.groups, classes), lifts, Table{}, NewTable(len(c.usual), classes)}
	column := make([]float32, len(c.overall))
	for class := range classes {
		for feature := range column {
			column[feature] = lifts.Values[feature*classes+class]
		}
		for period, usual := range c.usual {
			m.Periods.Row(period)[class] = cmp.Or(vec.Dot(column, usual), 1) // a period without requests is no evidence
		}
	}
	vec.Log(m.Periods.Values)
	vec.Log(m.Features.Values)
	m.Cover(c.items)
	return m
}

// Cover makes the table of items anew. They may be more than the corpus has.
func (m *Mixture) Cover(items [][]Part) {
	m.Items = NewTable(len(items), m.Classes())
	for item, parts := range items {
		row := m.Items.Row(item)
		for _, part := range parts {
			addTo(row, m.Features.Row(int(part.Feature)), part.Share)
		}
	}
}

// priorsOf turns the classes' members in each group into log P(class | group), shrunk toward everyone's.
func priorsOf(groups Table) Table {
	const borrowed = 10 // people
	all, everyone := make([]float32, groups.Width), float32(groups.Width)
	for i, n := range groups.Values {
		all[i%groups.Width] += n
		everyone += n
	}
	for group := range len(groups.Values) / groups.Width {
		row, size := groups.Row(group), float32(borrowed)
		for _, n := range row {
			size += n
		}
		for class := range row {
			row[class] = (row[class] + borrowed*(all[class]+1)/everyone) / size
		}
	}
	vec.Log(groups.Values)
	return groups
}

// Refine runs EM from the given members, until they shift by under 0.5% a person or for so many cycles.
func (c *Corpus) Refine(people []Person, members Table, cycles int) (m *Mixture, after Table) {
	const tolerance = 0.005
	for range cycles {
		m = c.Estimate(people, members, Doubt)
		after = m.Members(people)
		shift := 0.0
		for i, share := range after.Values {
			shift += math.Abs(float64(share-members.Values[i])) / 2
		}
		if members = after; shift <= tolerance*float64(len(people)) {
			break
		}
	}
	return m, after
}
