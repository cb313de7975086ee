// Package tastes sorts people into classes by what they ask for: a mixture of
// multinomials, fitted by EM (Nigam, McCallum, Thrun and Mitchell, 2000).
//
// An item stands for several features, such as the page itself, its words and its
// categories. So two people are alike if they ask for the same items or for items
// that say the same, as in Manco, Ortale and Saccà's clustering of sessions (2003).
// A class is measured against what everyone asked for in the same period, or else
// people would be alike merely for having come in the same week.
package tastes

import "math"

// A Part is the share of an item that one feature has. An item's shares sum to 1.
type Part struct {
	Feature int32
	Share   float32
}

// A Request is one person's asking for an item.
type Request struct{ Item, Period int32 }

// A Person is someone's requests, in order of time. No item comes twice.
type Person struct {
	Group    int // what is known of them beforehand; each group has its own prior over the classes
	Requests []Request
}

// fullWeight is the number of requests beyond which a person has no more say in what a class is.
const fullWeight = 40

func (p *Person) weight() float32 { return min(1, fullWeight/float32(len(p.Requests))) }

// A Corpus is the items, with how common their features were in each period.
type Corpus struct {
	// Evidence is what one request counts for against the prior, when people are placed.
	// It is at first 1, which is too little where an item has several features that each say something.
	Evidence float64

	items    [][]Part
	groups   int
	usual    [][]float32 // by period, each feature's share of its requests
	popular  []float32   // by item, its share of all requests
	overall  []float32   // by feature, its share of all requests
	granules []float32   // by feature, the share that a request for it usually has
}

// NewCorpus takes the items' parts, and everyone's requests. Each person must have one.
func NewCorpus(items [][]Part, features, periods, groups int, people []Person) *Corpus {
	c := &Corpus{Evidence: 1, items: items, groups: groups, popular: make([]float32, len(items)), overall: make([]float32, features), granules: make([]float32, features)}
	counts, totals := NewTable(periods, features), make([]float32, periods)
	var total float32
	for _, p := range people {
		weight := p.weight()
		for _, r := range p.Requests {
			row := counts.Row(int(r.Period))
			for _, part := range items[r.Item] {
				row[part.Feature] += weight * part.Share
				c.overall[part.Feature] += weight * part.Share
				c.granules[part.Feature] += weight * part.Share * part.Share
			}
			c.popular[r.Item] += weight
			totals[r.Period] += weight
			total += weight
		}
	}
	for feature, n := range c.overall {
		if n > 0 {
			c.granules[feature], c.overall[feature] = c.granules[feature]/n, n/total
		}
	}
	for item := range c.popular {
		c.popular[item] /= max(total, 1)
	}
	for period, total := range totals {
		row := counts.Row(period)
		for feature := range row {
			row[feature] /= max(total, math.SmallestNonzeroFloat32)
		}
		c.usual = append(c.usual, row)
	}
	return c
}

// Share is a feature's share of all requests.
func (c *Corpus) Share(feature int) float64 { return float64(c.overall[feature]) }

// A Table has a row of values for each of some things.
type Table struct {
	Width  int
	Values []float32
}

// NewTable returns a table of zeros.
func NewTable(rows, width int) Table { return Table{width, make([]float32, rows*width)} }

// Row returns one row's values.
func (t Table) Row(i int) []float32 { return t.Values[i*t.Width:][:t.Width] }

func addTo(sum, values []float32, factor float32) {
	for i, value := range values[:len(sum)] {
		sum[i] += factor * value
	}
}
