package features

import (
	"math"
	"slices"

	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/site"
)

// Baskets are what a site's feedback has shown so far. A basket is the pages that one person
// wanted at once: the lines of an order, or else what they liked or put in a cart in one session.
// It is a set, not a path. The zero value is ready for use, and observing needs exclusive access.
type Baskets struct {
	Products []productCounts
	Top      []site.ScoredPage // the best sellers
	Latest   []site.PageID     // of the latest lines, oldest first
	Total    int64             // baskets so far, which is also the clock of decay
	Now      site.Time         // of the latest line

	Lines, Purchases int64
	Tracked, Repeats float32 // the sums of the products' own
	Ratings          moments
	Traits           traitCounts
	Cells, Thin      int // as for Counts

	open map[site.PersonKey]*openBasket
}

type productCounts struct {
	Decayed         decayed // baskets
	Baskets         float32
	Tracked         float32 // baskets whose person's past was known
	Repeats         float32 // those of them whose person had wanted it before
	Price           float32 // of one unit, when it was last bought
	First, Last     int64   // baskets' numbers
	FirstAt, LastAt site.Time
	// Row holds the products that were in its baskets, and itself: as Next for all time, and as After fading.
	Row row
}

type moments struct{ N, Sum, Squares float64 }

type openBasket struct {
	last  site.Interaction
	pages []site.PageID
}

const (
	// A line is paired with at most pairedLines before it.
	pairedLines = 48
	pairLife    = 800 // baskets
	latestLines = 2048
	openBaskets = 1 << 16
)

// SameBasket reports whether a person's line belongs with the one before it.
func SameBasket(before, line site.Interaction) bool {
	return line.Order == before.Order && (line.Order != 0 || line.Type == before.Type && line.Time-before.Time <= site.SessionGap)
}

// Weight says how much an interaction speaks for its page, from -1 to 1. A rating goes by the site's others.
func (b *Baskets) Weight(i site.Interaction) float32 {
	if i.Type != site.Rating {
		return i.Type.Weight() * float32(math.Copysign(1, float64(i.Quantity)))
	}
	r := b.Ratings
	variance := r.Squares/r.N - r.Sum*r.Sum/r.N/r.N
	if !(variance > 1e-9) {
		return 1
	}
	return float32(max(-1, min(1, 0.5+(float64(i.Value)-r.Sum/r.N)/math.Sqrt(variance))))
}

// Observe counts a line of feedback.
func (b *Baskets) Observe(person site.PersonKey, traits []Trait, line site.Interaction) {
	if line.Page < 0 || line.Muted {
		return
	}
	if v := float64(line.Value); line.Type == site.Rating {
		b.Ratings = moments{b.Ratings.N + 1, b.Ratings.Sum + v, b.Ratings.Squares + v*v}
	}
	weight := b.Weight(line)
	if weight <= 0 {
		return
	}
	basket := b.basketOf(person, line)
	if slices.Contains(basket.pages, line.Page) {
		return
	}
	b.Products, b.Now, b.Lines = site.Pad(b.Products, int(line.Page)+1), max(b.Now, line.Time), b.Lines+1
	p := &b.Products[line.Page]
	if p.Baskets == 0 {
		p.First, p.FirstAt = b.Total, line.Time
	}
	if line.Type == site.Purchase {
		if b.Purchases++; line.Value > 0 {
			p.Price = line.Value / line.Quantity
		}
	}
	fade := halve(float32(b.Total-p.Last) / pairLife)
	for i := range p.Row.Cells {
		p.Row.Cells[i].After = max(p.Row.Cells[i].After*fade, 1e-9)
	}
	p.Decayed = p.Decayed.after(b.Total - p.Last)
	for i := range p.Decayed {
		p.Decayed[i] += weight
	}
	p.Baskets, p.Last, p.LastAt = p.Baskets+weight, b.Total, line.Time
	b.Cells += p.Row.add(cell{Page: line.Page, Next: weight, After: weight})

	// A long order says less of each pair in it.
	weight /= float32(math.Sqrt(1 + float64(len(basket.pages))/16))
	for _, other := range basket.pages[max(0, len(basket.pages)-pairedLines):] {
		b.Cells += p.Row.add(cell{Page: other, Next: weight, After: weight}) + b.Products[other].Row.add(cell{Page: line.Page, Next: weight, After: weight})
	}
	for tries := 0; b.Cells > maxCells && tries < 2*pairedLines; tries++ {
		b.Thin = (b.Thin + 1) % len(b.Products)
		b.Cells -= b.Products[b.Thin].Row.thin()
	}
	basket.pages = append(basket.pages, line.Page)
	b.Traits.add(traits, line.Page)
	if b.Latest = append(b.Latest, line.Page); len(b.Latest) >= 2*latestLines {
		b.Latest = slices.Clone(b.Latest[latestLines:])
	}
	if b.Lines < maxTop || b.Lines%maxTop == 0 {
		b.updateTop()
	}
}

// Track notes whether the person of a line had wanted its page before. Only a training knows that.
func (b *Baskets) Track(page site.PageID, repeated bool) {
	b.Products = site.Pad(b.Products, int(page)+1)
	p := &b.Products[page]
	p.Tracked, p.Repeats, b.Tracked, b.Repeats = p.Tracked+1, p.Repeats+flag(repeated), b.Tracked+1, b.Repeats+flag(repeated)
}

func (b *Baskets) basketOf(person site.PersonKey, line site.Interaction) *openBasket {
	const longest = 1000
	basket := b.open[person]
	if basket == nil || person == 0 || !SameBasket(basket.last, line) {
		if b.open == nil || len(b.open) >= openBaskets {
			b.open = map[site.PersonKey]*openBasket{}
		}
		basket = new(openBasket)
		b.open[person], b.Total = basket, b.Total+1
	}
	basket.last, basket.pages = line, basket.pages[max(0, len(basket.pages)-longest):]
	return basket
}

// Settle ends the baskets that are open, as storing the counts does.
func (b *Baskets) Settle() { b.open = nil }

func (b *Baskets) updateTop() {
	pages := slices.Clone(b.Top)
	for _, page := range b.Latest[max(0, len(b.Latest)-maxTop):] {
		pages = append(pages, site.ScoredPage{Page: page})
	}
	for i := range pages {
		pages[i].Score = b.Popularity(pages[i].Page)
	}
	slices.SortFunc(pages, site.ByScore)
	b.Top = topk.First(slices.Compact(pages), maxTop, site.ByScore)
}

var noProduct productCounts

func (b *Baskets) product(page site.PageID) *productCounts {
	if uint(page) >= uint(len(b.Products)) {
		return &noProduct
	}
	return &b.Products[page]
}

// rates are a product's shares of the baskets, at each rate of decay.
func (b *Baskets) rates(p *productCounts, totals decayed) decayed {
	d := p.Decayed.after(b.Total - p.Last)
	return decayed{d[0] / totals[0], d[1] / totals[1], d[2] / totals[2], d[3] / totals[3]}
}

// Popularity is the share of the latest baskets that hold a page.
func (b *Baskets) Popularity(page site.PageID) float32 {
	p := b.product(page)
	idle := float32(b.Total - p.Last)
	return (p.Decayed[1]*halve(idle/shortLife) + p.Decayed[2]*halve(idle/mediumLife)/4) / (decayedTotal(b.Total, shortLife) + decayedTotal(b.Total, mediumLife)/4)
}

// Trend is as for Counts.
func (b *Baskets) Trend(page site.PageID) float32 {
	p := b.product(page)
	return trend(p.Decayed.after(b.Total-p.Last), b.Total)
}

// RepeatRate is the share of a page's baskets whose person had wanted it before, shrunk toward the site's.
func (b *Baskets) RepeatRate(page site.PageID) float32 {
	p := b.product(page)
	return (p.Repeats + 2*b.Repeats/(b.Tracked+1)) / (p.Tracked + 2)
}

// FirstWanted is when a page was first in a basket, unless that was among the site's first.
func (b *Baskets) FirstWanted(page site.PageID) site.Time {
	if p := b.product(page); p.First > b.Total/4 {
		return p.FirstAt
	}
	return 0
}

// Clone returns baskets that share nothing changeable with b.
func (b *Baskets) Clone() *Baskets {
	d := *b
	d.Traits = b.Traits.clone()
	d.Products, d.Latest, d.open = slices.Clone(b.Products), slices.Clone(b.Latest), nil
	for i := range d.Products {
		d.Products[i].Row.Cells = slices.Clone(d.Products[i].Row.Cells)
	}
	return &d
}

// Sells reports whether most of the feedback is purchases.
func (b *Baskets) Sells() bool { return 4*b.Purchases > b.Lines }

// WantedWith is as Counts.ReadWith, for baskets.
func (b *Baskets) WantedWith(page site.PageID, each func(page site.PageID, cosine float32)) {
	const prior = 5
	p := b.product(page)
	if self, ok := p.Row.search(page); ok {
		for _, c := range p.Row.Cells {
			if c.Page != page && c.Next > 0 {
				each(c.Page, min(c.Next/p.Row.Cells[self].Next*p.Baskets/sqrt((p.Baskets+prior)*(b.Products[c.Page].Baskets+prior)), 1))
			}
		}
	}
}
