// Package reclassify moves people between classes by what they ask for, in
// rounds (Albanese, Picariello, Sansone and Sansone, WIDM 2004, section 3.2).
package reclassify

import (
	"cmp"
	"slices"
)

// Resource is the type of thing that was asked for.
type Resource int

const (
	Query Resource = iota
	Directory
	Article
	Resources = 3 // how many types there are
)

// A Topic is a content category, as asked for through one type of resource.
type Topic int32

// TopicOf numbers topics from 0 to Resources times the number of categories.
func TopicOf(category int, r Resource) Topic { return Topic(category*Resources + int(r)) }

// Category is the topic's content category.
func (t Topic) Category() int { return int(t / Resources) }

// Resource is the topic's type of resource.
func (t Topic) Resource() Resource { return Resource(t % Resources) }

// A Request is one member's asking for a topic, in a period counted from 0.
type Request struct {
	Topic  Topic
	Period int32
}

// A Log holds what the members asked for, by period.
type Log struct {
	categories int
	starts     []int   // of each member's cells, and then the end
	cells      []Topic // each topic that a member ever asks for
	periods    [][]entry
}

// An entry counts the requests of one period that fall in one cell.
type entry struct {
	member, cell int32
	count        float32
}

// NewLog returns a log with no members.
func NewLog(categories, periods int) *Log {
	return &Log{categories: categories, starts: []int{0}, periods: make([][]entry, periods)}
}

// Add appends a member who made these requests, which it sorts.
func (l *Log) Add(requests []Request) {
	slices.SortFunc(requests, func(a, b Request) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Period, b.Period))
	})
	for i, r := range requests {
		if i == 0 || r.Topic != requests[i-1].Topic {
			l.cells = append(l.cells, r.Topic)
		}
		entries := l.periods[r.Period]
		if i > 0 && r == requests[i-1] {
			entries[len(entries)-1].count++
		} else {
			l.periods[r.Period] = append(entries, entry{int32(l.Members()), int32(len(l.cells) - 1), 1})
		}
	}
	l.starts = append(l.starts, len(l.cells))
}

// Members is the number of members.
func (l *Log) Members() int { return len(l.starts) - 1 }

// First returns a view of the first n members' requests, or of all if there are no more.
func (l *Log) First(n int) *Log {
	n = min(n, l.Members())
	first := &Log{categories: l.categories, starts: l.starts[:n+1], cells: l.cells[:l.starts[n]]}
	for _, entries := range l.periods {
		end, _ := slices.BinarySearchFunc(entries, int32(n), func(e entry, n int32) int { return cmp.Compare(e.member, n) })
		first.periods = append(first.periods, entries[:end])
	}
	return first
}

// Counts are each member's requests from the start of a log up to some period.
type Counts struct {
	log    *Log
	cells  []float64
	totals [][Resources]float64 // by member
}

func (l *Log) noCounts() *Counts {
	return &Counts{l, make([]float64, len(l.cells)), make([][Resources]float64, l.Members())}
}

func (c *Counts) add(period []entry) {
	for _, e := range period {
		c.cells[e.cell] += float64(e.count)
		c.totals[e.member][c.log.cells[e.cell].Resource()] += float64(e.count)
	}
}

func (c *Counts) topics() int { return c.log.categories * Resources }

// active reports whether the member has asked for anything yet.
func (c *Counts) active(member int) bool { return c.totals[member] != [Resources]float64{} }

// of returns the member's topics, and how often they asked for each; maybe not yet.
func (c *Counts) of(member int) ([]Topic, []float64) {
	from, to := c.log.starts[member], c.log.starts[member+1]
	return c.log.cells[from:to], c.cells[from:to]
}

// demand sums the requests of each class's members.
func (c *Counts) demand(classOf []int, classes int) Table {
	demand := NewTable(c.topics(), classes)
	for member, class := range classOf {
		topics, counts := c.of(member)
		for i, topic := range topics {
			demand.Row(topic)[class] += counts[i]
		}
	}
	return demand
}
