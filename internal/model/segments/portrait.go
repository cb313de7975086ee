package segments

import (
	"math"

	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// portraitPeople bounds the people whose behaviour a portrait looks at.
const portraitPeople = 4000

// A portrait is what a group of people reads.
type portrait struct {
	size     int
	sampled  int                 // those with a past who were looked at
	active   int                 // all those with a past
	requests []float64           // by topic
	readers  []tally             // by category
	viewers  map[site.PageID]int // of each page
	clusters []int               // how many navigate as each cluster does

	lastViewer map[site.PageID]int
}

// A tally counts people, each once.
type tally struct{ people, last int }

func (t *training) newPortraits(n int) []*portrait {
	portraits := make([]*portrait, n)
	for i := range portraits {
		portraits[i] = &portrait{
			requests: make([]float64, len(t.Topics.Names)*reclassify.Resources),
			readers:  make([]tally, len(t.Topics.Names)),
			viewers:  map[site.PageID]int{}, lastViewer: map[site.PageID]int{},
			clusters: make([]int, t.Navigation.Clusters),
		}
	}
	return portraits
}

// paint adds a person to a portrait.
func (t *training) paint(p *portrait, person *session.Person) {
	p.size++
	if len(person.Trail)+len(person.Actions) == 0 {
		return
	}
	if p.active++; p.sampled == portraitPeople {
		return
	}
	p.sampled++
	t.Topics.requests(person, func(_ site.Time, topic reclassify.Topic) {
		p.requests[topic]++
		if r := &p.readers[topic.Category()]; r.last != p.sampled {
			*r = tally{r.people + 1, p.sampled}
		}
	})
	for _, step := range person.Trail {
		if step.Page != site.NoPage && p.lastViewer[step.Page] != p.sampled {
			p.lastViewer[step.Page] = p.sampled
			p.viewers[step.Page]++
		}
	}
	if len(person.Trail) > 0 {
		p.clusters[t.clusterOf(person)]++
	}
}

// byCategory returns the share of the requests that went to each category.
func (p *portrait) byCategory() []float64 {
	shares, total := make([]float64, len(p.readers)), sum(p.requests)
	for topic, n := range p.requests {
		shares[reclassify.Topic(topic).Category()] += share(n, total)
	}
	return shares
}

// demand estimates all the requests of each group from those of its sample.
func demand(portraits []*portrait) reclassify.Table {
	table := reclassify.NewTable(len(portraits[0].requests), len(portraits))
	for i, p := range portraits {
		for topic, n := range p.requests {
			table.Row(reclassify.Topic(topic))[i] = n * share(p.active, p.sampled)
		}
	}
	return table
}

// A census sums up the registrations of a group of users.
type census struct {
	size    int
	numbers []spread // by scale
	codes   [][]int  // by choice, then code
}

type spread struct{ count, sum, squares float64 }

func (s spread) mean() float64 { return share(s.sum, s.count) }

func (s spread) deviation() float64 {
	return math.Sqrt(max(0, share(s.squares, s.count)-s.mean()*s.mean()))
}

func newCensus(schema *attribute.Schema) *census {
	c := &census{numbers: make([]spread, len(schema.Scales))}
	for _, levels := range schema.Table().Levels {
		c.codes = append(c.codes, make([]int, levels))
	}
	return c
}

func (c *census) add(p mixed.Point) {
	c.size++
	for i := range c.numbers {
		if s, x := &c.numbers[i], p.Numbers[i]; !math.IsNaN(x) {
			*s = spread{s.count + 1, s.sum + x, s.squares + x*x}
		}
	}
	for i := range c.codes {
		c.codes[i][p.Codes[i]]++
	}
}

// censuses takes a census of each class, and of all of them together.
func (t *training) censuses(classOf []int) (each []*census, all *census) {
	schema := &t.schema
	for range t.classes {
		each = append(each, newCensus(schema))
	}
	all = newCensus(schema)
	for i, u := range t.members {
		each[classOf[i]].add(u.point)
		all.add(u.point)
	}
	return each, all
}
