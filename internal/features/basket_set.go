package features

import (
	"cmp"
	"math"
	"slices"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/mining/vec"
	"example.com/usher/internal/site"
)

// A BasketQuery asks what else a person wants.
type BasketQuery struct {
	Cart     []site.PageID      // may be empty
	Feedback []site.Interaction // their own, oldest first
	Trail    site.Trail
	Person
	Time site.Time
}

// A BasketSet is the candidate set of a BasketQuery, and is used as a Set is.
type BasketSet struct {
	// Products are the kept pages, with Blend's odds that each is wanted. The first stands for no page.
	Products        []Product
	Inputs, Context []float32

	Data
	BasketQuery
	pool
	person   shopper
	odds     []float32 // by slot
	indexes  []int32   // by page, its place among the products
	totals   decayed
	subjects []productSubject
	compared []site.PageID
	cosines  [4][]float32
	seeds    []site.ScoredPage

	cartBrands, ownBrands []string
	lastInCart, favourite *catalogue.Page
}

// A Product is a candidate for a basket.
type Product struct {
	Page site.PageID
	Odds float32

	slot slot
}

// A shopper sums up a person's past.
type shopper struct {
	baskets, lines, repeats float32
	recentBaskets           float32 // decayed
	lastAt, firstAt         site.Time
	price, cartPrice        float32 // mean logarithms
	cartSupport             float32
	favourites              site.Trail // the pages that they wanted most, the most last
}

// The columns of a BasketSet.
const (
	colSales column = iota
	colWithCart
	colWithCartLately
	colWithCartMost
	colCartCosine
	colCartAgreement
	colLikeCart
	colWithOwn
	colWithLast
	colWithViewed
	colLikeOwn
	colWithDisliked
	colPeersWant
	colPeersWantMost
	colOwnShare
	colOwnShareLately
	colOwnViewed
	colOwnBaskets // from here on no shares
	colOwnBasketsAgo
	colOwnDaysAgo
	colOwnFirstDaysAgo
	colOwnQuantity
	colOwnAgainst
	colOwnReturned // the quantity that no earlier purchase has yet been found for

	basketColumns
)

// maxFeedback is how much of a person's latest feedback is read.
const maxFeedback = site.MaxTrailSteps

// Gather starts a query, and keeps the pages that Blend rates highest: enough for a list of a given length.
func (s *BasketSet) Gather(data Data, q BasketQuery, length int) {
	const least = 96
	q.Feedback = q.Feedback[max(0, len(q.Feedback)-maxFeedback):]
	s.Data, s.BasketQuery, s.person, s.totals = data, q, shopper{favourites: s.person.favourites[:0]}, decayedTotals(data.Baskets.Total)
	s.reset(len(data.Baskets.Products), basketColumns)
	s.gatherOwn()
	s.gatherCart()
	s.gatherTaste()
	data.Baskets.Traits.gather(q.Traits, &s.pool, colPeersWant, colPeersWantMost)
	for _, best := range data.Baskets.Top[:min(len(data.Baskets.Top), 2*least)] {
		s.columns[colSales][s.of(best.Page)] = best.Score
	}

	s.odds = site.Pad(s.odds[:0], len(s.pages))
	for i := range basketTable {
		if f := &basketTable[i]; f.blend > 0 {
			vec.AddScaled(s.odds, f.blend, s.columns[f.share][:len(s.odds)])
		}
	}
	for _, p := range s.Products[min(1, len(s.Products)):] {
		s.indexes[p.Page] = 0
	}
	s.Products, s.Inputs = append(s.Products[:0], Product{Page: site.NoPage, Odds: leastOdds}), s.Inputs[:0]
	s.odds[dump] = 0
	var best topk.Histogram
	for _, odds := range s.odds {
		best.Add(odds / 8)
	}
	best.Keep(max(least, 3*length) + len(q.Cart))
	for at, odds := range s.odds {
		if best.Passes(odds/8) && odds > 0 && !slices.Contains(q.Cart, s.pages[at]) {
			s.Add(s.pages[at])
		}
	}
}

const leastOdds = 1e-4

// Index is a page's place among the products, or 0.
func (s *BasketSet) Index(page site.PageID) int {
	if uint(page) < uint(len(s.indexes)) {
		return int(s.indexes[page])
	}
	return 0
}

// Add keeps a page, pooled or not, and returns its Index.
func (s *BasketSet) Add(page site.PageID) int {
	if i := s.Index(page); i > 0 || page < 0 {
		return i
	}
	p := Product{Page: page, Odds: leastOdds + s.Baskets.Popularity(page)/4, slot: blank}
	if at := s.find(page); at != dump {
		p.Odds, p.slot = p.Odds+s.odds[at], at
	}
	s.indexes = site.Pad(s.indexes, int(page)+1)
	s.indexes[page], s.Products = int32(len(s.Products)), append(s.Products, p)
	return len(s.Products) - 1
}

// gatherOwn reads the person's feedback, the latest first, and their latest views.
func (s *BasketSet) gatherOwn() {
	const fading = 0.75 // from one basket to the one before
	t, who := s.columns, &s.person
	var later site.Interaction
	weight := float32(1 / fading)
	for _, line := range slices.Backward(s.Feedback) {
		at, says := s.of(line.Page), s.Baskets.Weight(line)
		if says <= 0 {
			t[colOwnAgainst][at] -= says
			if line.Type == site.Purchase {
				t[colOwnReturned][at] -= line.Quantity
			}
			continue
		}
		if returned := t[colOwnReturned][at]; line.Type == site.Purchase && returned > 0 {
			if t[colOwnReturned][at] = max(returned-line.Quantity, 0); returned >= line.Quantity {
				continue
			}
		}
		if who.baskets == 0 || !SameBasket(line, later) {
			weight = max(weight*fading, 1e-6)
			who.baskets, who.recentBaskets, who.lastAt = who.baskets+1, who.recentBaskets+weight, max(who.lastAt, line.Time)
		}
		later, who.firstAt = line, line.Time
		days := float32(max(s.Time-line.Time, 0)) / float32(site.Day)
		if t[colOwnBaskets][at] == 0 {
			t[colOwnBasketsAgo][at], t[colOwnDaysAgo][at], t[colOwnQuantity][at] = who.baskets, days, line.Quantity
		} else {
			who.repeats++
		}
		t[colOwnBaskets][at]++
		t[colOwnShare][at] += says
		t[colOwnShareLately][at] += says * weight
		t[colOwnFirstDaysAgo][at] = days
		who.lines, who.price = who.lines+1, who.price+lg(s.price(line.Page))
	}
	who.price /= max(who.lines, 1)
	vec.Scale(t[colOwnShare][:len(s.pages)], 1/(who.baskets+1))
	vec.Scale(t[colOwnShareLately][:len(s.pages)], 1/(who.recentBaskets+0.5))

	for ago, step := range slices.Backward(s.Trail[max(0, len(s.Trail)-4*recentPages):]) {
		ago = min(len(s.Trail), 4*recentPages) - ago
		t[colOwnViewed][s.of(step.Page)] += 1 / float32(ago+2)
		if ago <= recentPages {
			s.spread(colWithViewed, step.Page, 1/float32(ago+2))
		}
	}
}

// pairPrior is the baskets that a product's row keeps back for pages that it has not seen.
const pairPrior = 3

// pairs returns a product's row, and the weight of all its baskets.
func (s *BasketSet) pairs(page site.PageID) ([]cell, cell) {
	r := &s.Baskets.product(page).Row
	if i, ok := r.search(page); ok {
		return r.Cells, r.Cells[i]
	}
	return nil, cell{}
}

// spread adds the confidence of each rule that starts from a page.
func (s *BasketSet) spread(to column, page site.PageID, weight float32) {
	cells, all := s.pairs(page)
	weight /= all.Next + pairPrior
	for _, c := range cells {
		if c.Page != page {
			s.add(to, c.Page, weight*c.Next)
		}
	}
}

func (s *BasketSet) gatherCart() {
	const most = 12
	t, cart := s.columns, s.Cart[max(0, len(s.Cart)-most):]
	share := 1 / float32(len(cart))
	for _, page := range cart {
		cells, all := s.pairs(page)
		s.person.cartSupport, s.person.cartPrice = s.person.cartSupport+share*lg(all.Next), s.person.cartPrice+share*lg(s.price(page))
		scale, lately := 1/(all.Next+pairPrior), share/(all.After+pairPrior)
		for _, c := range cells {
			at, confidence := s.of(c.Page), c.Next*scale
			t[colWithCart][at] += share * confidence
			t[colWithCartLately][at] += lately * c.After
			t[colWithCartMost][at] = max(t[colWithCartMost][at], confidence)
			t[colCartAgreement][at] += share * sqrt(confidence)
			t[colCartCosine][at] += share * confidence * sqrt(s.Baskets.Products[page].Baskets/(s.Baskets.Products[c.Page].Baskets+pairPrior))
		}
		for _, near := range s.Texts.Neighbours(page) {
			t[colLikeCart][s.of(near.Page)] += share * near.Score * near.Score
		}
	}
}

// gatherTaste reads the rows and the texts of what the person wanted most, wanted last, and did not want.
func (s *BasketSet) gatherTaste() {
	const favourites, withText, disliked = 12, 6, 4
	t := s.columns
	strongest := func(from column, n int) []site.ScoredPage {
		s.seeds = s.seeds[:0]
		for at := 1; at < len(s.pages); at++ {
			if weight := t[from][at]; weight > 0 {
				s.seeds = append(s.seeds, site.ScoredPage{Page: s.pages[at], Score: weight})
			}
		}
		return topk.First(s.seeds, n, site.ByScore)
	}
	seeds := strongest(colOwnShareLately, favourites)
	for i, seed := range slices.Backward(seeds) {
		to := colWithOwn
		if t[colOwnBasketsAgo][s.find(seed.Page)] == 1 && i%2 == 1 {
			to = colWithLast
		}
		s.spread(to, seed.Page, 1/float32(len(seeds)))
		if i < withText {
			s.person.favourites = append(s.person.favourites, site.Step{Page: seed.Page})
			for _, near := range s.Texts.Neighbours(seed.Page) {
				t[colLikeOwn][s.of(near.Page)] += near.Score * near.Score / withText
			}
		}
	}
	for _, seed := range strongest(colOwnAgainst, disliked) {
		s.spread(colWithDisliked, seed.Page, 1.0/disliked)
	}
}

// price is what a page last sold for. Only one that has not sold goes by the catalogue, whose price is today's.
func (s *BasketSet) price(page site.PageID) float32 {
	return max(cmp.Or(s.Baskets.product(page).Price, float32(min(s.Catalogue.Page(page).Price(), math.MaxFloat32))), 0)
}

// brandsOf lists the brand of each page that has one.
func (s *BasketSet) brandsOf(brands []string, pages site.Trail) []string {
	for _, p := range pages {
		if brand := s.Catalogue.Page(p.Page).Brand(); brand != "" {
			brands = append(brands, brand)
		}
	}
	return brands
}

func (s *BasketSet) lastOf(pages site.Trail) *catalogue.Page {
	if len(pages) == 0 {
		return s.Catalogue.Page(site.NoPage)
	}
	return s.Catalogue.Page(pages[len(pages)-1].Page)
}

// LatelyWithCart is the share of the cart's latest baskets that held a product, in the mean over the cart.
func (s *BasketSet) LatelyWithCart(p Product) float32 { return s.columns[colWithCartLately][p.slot] }

// Wanted reports whether the person has bought or liked a page.
func (s *BasketSet) Wanted(page site.PageID) bool { return s.value(colOwnBaskets, page) > 0 }

// A productSubject is a product while it is being described.
type productSubject struct {
	Product
	counts                      *productCounts
	page                        *catalogue.Page
	rates                       decayed
	price                       float32 // its logarithm
	byLastInCart, byCart, byOwn float32 // cosines
}

// Describe is as for a Set.
func (s *BasketSet) Describe() []float32 {
	first, width := len(s.Inputs)/BasketInputWidth, BasketInputWidth
	s.Inputs = site.Pad(s.Inputs, len(s.Products)*width)
	products := s.Products[first:]
	s.compared, s.subjects = s.compared[:0], s.subjects[:0]
	for _, p := range products {
		s.compared = append(s.compared, p.Page)
	}
	for i := range s.cosines {
		s.cosines[i] = site.Pad(s.cosines[i][:0], len(products))
	}
	var cart [recentPages + 1]site.Step
	n := min(len(s.Cart), len(cart))
	for i, page := range s.Cart[len(s.Cart)-n:] {
		cart[i].Page = page
	}
	s.cartBrands, s.ownBrands = s.brandsOf(s.cartBrands[:0], cart[:n]), s.brandsOf(s.ownBrands[:0], s.person.favourites)
	s.lastInCart, s.favourite = s.lastOf(cart[:n]), s.lastOf(s.person.favourites)
	s.Texts.Compare(cart[:n], nil, s.compared, s.cosines[0], s.cosines[1])
	s.Texts.Compare(append(s.person.favourites, site.Step{Page: site.NoPage}), s.Interests, s.compared, s.cosines[2], s.cosines[3])
	for i, p := range products {
		counts := s.Baskets.product(p.Page)
		s.subjects = append(s.subjects, productSubject{
			p, counts, s.Catalogue.Page(p.Page), s.Baskets.rates(counts, s.totals), lg(s.price(p.Page)), s.cosines[0][i], s.cosines[1][i], s.cosines[3][i],
		})
	}

	inputs, j := s.Inputs[first*width:], 0
	s.Context = s.Context[:0]
	for k := range basketTable {
		f := &basketTable[k]
		switch {
		case f.query != nil:
			s.Context = append(s.Context, f.query(s))
			continue
		case f.product != nil:
			for i := range s.subjects {
				inputs[i*width+j] = f.product(s, &s.subjects[i])
			}
		default:
			for i := range s.subjects {
				inputs[i*width+j] = lgShare(s.columns[f.share][s.subjects[i].slot])
			}
		}
		j++
	}
	return inputs
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
