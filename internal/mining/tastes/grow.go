package tastes

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/softmax"
)

const (
	growCycles  = 12
	splitCycles = 8
	splitPeople = 1000 // the most that a split is sought among
)

// A Grower adds classes one at a time, each by splitting the class that gains most by it.
type Grower struct {
	corpus    *Corpus
	people    []Person
	leastSize int
	rng       *rand.Rand
	classOf   []int
	splits    []*split // by class; nil until sought, and again once the class has changed much
}

// A split is two tastes for one class.
type split struct {
	*Mixture
	gain    float64
	members []int
}

// NewGrower starts from the given classes. No split leaves a class with fewer than leastSize people.
func NewGrower(c *Corpus, people []Person, classOf []int, classes, leastSize int, rng *rand.Rand) *Grower {
	return &Grower{c, people, leastSize, rng, classOf, make([]*split, classes)}
}

// Grow returns each person's class among one more, or nil if no class can be split.
// The classes keep their numbers, and the new one is the smaller part of an old one.
func (g *Grower) Grow() []int {
	classes := len(g.splits)
	var order []int
	for class, s := range g.splits {
		if members := g.membersOf(class); s == nil || !mostlySame(s.members, members) {
			g.splits[class] = g.seek(members)
		}
		if g.splits[class].gain > 0 {
			order = append(order, class)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(g.splits[b].gain, g.splits[a].gain) })
	const tried = 3
	for _, class := range order[:min(len(order), tried)] {
		start, members := slices.Clone(g.classOf), g.membersOf(class)
		halves := Likeliest(g.splits[class].Members(g.some(members)))
		sizes := softmax.Sizes(halves, 2)
		smaller := slices.Index(sizes, slices.Min(sizes))
		for i, half := range halves {
			if half == smaller {
				start[members[i]] = classes
			}
		}
		_, after := g.corpus.Refine(g.people, Wholly(start, classes+1), growCycles)
		if next := Likeliest(after); slices.Min(softmax.Sizes(next, classes+1)) >= g.leastSize {
			g.classOf, g.splits[class] = next, nil
			g.splits = append(g.splits, nil)
			return next
		}
		g.splits[class].gain = 0
	}
	return nil
}

// seek finds two tastes for a class. A few very unusual people can hide a
// broader difference, so where they are all that it finds, it tries without them.
func (g *Grower) seek(members []int) *split {
	const tries = 4
	s, sample := &split{members: members}, g.some(members[:min(len(members), splitPeople)])
	leastSize := g.leastSize * len(sample) / max(len(members), 1)
	for try, people := 0, sample; try < tries && len(people) >= 2*max(leastSize, 1); try++ {
		m, classOf := g.bisect(people)
		if sizes := softmax.Sizes(classOf, 2); slices.Min(sizes) < max(leastSize, 1) {
			var rest []Person
			for i, half := range classOf {
				if half == softmax.Best(sizes) {
					rest = append(rest, people[i])
				}
			}
			people = rest
			continue
		}
		whole := g.corpus.Estimate(people, Wholly(make([]int, len(people)), 1), Doubt)
		for i, p := range people {
			s.gain += (m.evidence(p.Requests, classOf[i]) - whole.evidence(p.Requests, 0)) / float64(len(p.Requests))
		}
		s.Mixture, s.gain = m, s.gain*float64(len(members))/float64(len(sample))
		break
	}
	return s
}

// bisect finds the direction in which some people differ most. EM from random halves would stay
// with them, as each person bears out their own half. So it first runs as a power iteration,
// in which the scores are standardized after each cycle and nobody is wholly in either half.
func (g *Grower) bisect(people []Person) (*Mixture, []int) {
	leanings, halves := make([]float64, len(people)), NewTable(len(people), 2)
	for i := range leanings {
		leanings[i] = g.rng.NormFloat64()
	}
	for range splitCycles {
		standardize(leanings)
		for i, z := range leanings {
			share := float32(1 / (1 + math.Exp(-z)))
			copy(halves.Row(i), []float32{share, 1 - share})
		}
		m := g.corpus.Estimate(people, halves, Doubt)
		for i := range people {
			leanings[i] = (m.evidence(people[i].Requests, 0) - m.evidence(people[i].Requests, 1)) / math.Sqrt(float64(len(people[i].Requests)))
		}
	}
	m, halves := g.corpus.Refine(people, halves, splitCycles/2)
	return m, Likeliest(halves)
}

func (g *Grower) membersOf(class int) (members []int) {
	for i, of := range g.classOf {
		if of == class {
			members = append(members, i)
		}
	}
	return members
}

func (g *Grower) some(members []int) []Person {
	people := make([]Person, len(members))
	for i, member := range members {
		people[i] = g.people[member]
	}
	return people
}

// mostlySame reports whether two sorted lists share four fifths of the longer one.
func mostlySame(a, b []int) bool {
	both := 0
	for _, member := range a {
		if _, found := slices.BinarySearch(b, member); found {
			both++
		}
	}
	return 5*both >= 4*max(len(a), len(b))
}

func standardize(values []float64) {
	var all Mean
	for _, value := range values {
		all.Add(value)
	}
	for i := range values {
		values[i] = (values[i] - all.Value()) / cmp.Or(all.Deviation(), 1)
	}
}
