package features

import (
	"cmp"
	"slices"

	"example.com/usher/internal/mining/vec"
	"example.com/usher/internal/site"
)

// A basketFeature is as a feature, for the ranker that learns from orders and other feedback.
type basketFeature struct {
	name string

	share   column
	product func(s *BasketSet, p *productSubject) float32
	query   func(s *BasketSet) float32

	blend  float32 // a share's part in the odds that choose the candidates
	reason basketReason
}

// A basketReason has words for a site that sells, and for one where people only like or rate.
type basketReason struct{ bought, liked string }

var (
	withCart   = basketReason{"Often bought together", "Often liked together"}
	likeCart   = basketReason{"Similar to your choice", "Similar to your choice"}
	withOwn    = basketReason{"Bought with things that you chose", "Liked by people who share your taste"}
	withViewed = basketReason{"Bought with things that you looked at", "Liked by people who like what you looked at"}
	likeOwn    = basketReason{"Similar to things that you chose", "Similar to things that you liked"}
	ownBefore  = basketReason{"You chose this before", "You liked this before"}
	ownViewed  = basketReason{"You looked at this", "You looked at this"}
	peers      = basketReason{"Popular with customers like you", "Popular with people like you"}
	bestSeller = basketReason{"A best seller", "Popular on this site"}
	byOthers   = basketReason{"Bought by other customers", "Liked by other people"}
)

var basketTable = []basketFeature{
	// The cart.
	{name: "confidence with the cart", share: colWithCart, blend: 1, reason: withCart},
	{name: "confidence with the cart lately", share: colWithCartLately, blend: 1, reason: withCart},
	{name: "greatest confidence", share: colWithCartMost, blend: 0.3, reason: withCart},
	{name: "cosine with the cart", share: colCartCosine, blend: 0.5, reason: withCart},
	{name: "agreement of the cart", share: colCartAgreement},
	{name: "text neighbour of the cart", share: colLikeCart, blend: 0.5, reason: likeCart},
	{name: "text like the cart's last", product: func(_ *BasketSet, p *productSubject) float32 { return lg(50 * p.byLastInCart) }},
	{name: "text like the cart's others", product: func(_ *BasketSet, p *productSubject) float32 { return lg(50 * p.byCart) }},
	{name: "price against the cart's", product: func(s *BasketSet, p *productSubject) float32 {
		return flag(len(s.Cart) > 0) * gap(p.price, s.person.cartPrice)
	}},
	{name: "brand of the cart", product: func(s *BasketSet, p *productSubject) float32 { return p.hasBrandOf(s.cartBrands) }},
	{name: "numbers like the cart's last", product: func(s *BasketSet, p *productSubject) float32 { return 4 * s.lastInCart.Closeness(p.page) }},

	// The person's past.
	{name: "own share of baskets", share: colOwnShare, blend: 0.3, reason: ownBefore},
	{name: "own share of the latest baskets", share: colOwnShareLately, blend: 0.3, reason: ownBefore},
	{name: "own views", share: colOwnViewed, blend: 0.3, reason: ownViewed},
	{name: "confidence with their favourites", share: colWithOwn, blend: 0.5, reason: withOwn},
	{name: "confidence with their last basket", share: colWithLast, blend: 0.5, reason: withOwn},
	{name: "confidence with their views", share: colWithViewed, blend: 0.3, reason: withViewed},
	{name: "confidence with their dislikes", share: colWithDisliked},
	{name: "text neighbour of their favourites", share: colLikeOwn, blend: 0.3, reason: likeOwn},
	{name: "text like their favourites", product: func(_ *BasketSet, p *productSubject) float32 { return lg(50 * p.byOwn) }},
	{name: "own baskets", product: own(colOwnBaskets)},
	{name: "baskets ago", product: own(colOwnBasketsAgo)},
	{name: "days ago", product: own(colOwnDaysAgo)},
	{name: "days since their first", product: own(colOwnFirstDaysAgo)},
	{name: "own quantity", product: own(colOwnQuantity)},
	{name: "own returns and dislikes", product: own(colOwnAgainst)},
	{name: "due", product: func(s *BasketSet, p *productSubject) float32 { return lg(4 * min(s.due(p.slot), 8)) }},
	{name: "price against their usual", product: func(s *BasketSet, p *productSubject) float32 {
		return flag(s.person.lines > 0) * gap(p.price, s.person.price)
	}},
	{name: "brand of their favourites", product: func(s *BasketSet, p *productSubject) float32 { return p.hasBrandOf(s.ownBrands) }},
	{name: "numbers like their favourite's", product: func(s *BasketSet, p *productSubject) float32 { return 4 * s.favourite.Closeness(p.page) }},
	{name: "peers' share", share: colPeersWant, blend: 2, reason: peers},
	{name: "closest peers' share", share: colPeersWantMost, blend: 1, reason: peers},

	// The product.
	{name: "best seller", share: colSales, blend: 0.5, reason: bestSeller},
	{name: "sales, half-life 25", product: func(_ *BasketSet, p *productSubject) float32 { return lgShare(p.rates[0]) }},
	{name: "sales, half-life 200", product: func(_ *BasketSet, p *productSubject) float32 { return lgShare(p.rates[1]) }},
	{name: "sales, half-life 1,600", product: func(_ *BasketSet, p *productSubject) float32 { return lgShare(p.rates[2]) }},
	{name: "sales, half-life 12,800", product: func(_ *BasketSet, p *productSubject) float32 { return lgShare(p.rates[3]) }},
	{name: "sales", product: func(_ *BasketSet, p *productSubject) float32 { return lg(p.counts.Baskets) }},
	{name: "baskets since its last", product: func(s *BasketSet, p *productSubject) float32 {
		return lg(float32(min(s.Baskets.Total-p.counts.Last, 4*mediumLife)))
	}},
	{name: "baskets since its first", product: func(s *BasketSet, p *productSubject) float32 {
		return flag(p.counts.Baskets > 0) * lg(float32(min(s.Baskets.Total-p.counts.First, 4*mediumLife))/8)
	}},
	{name: "repeat rate", product: func(s *BasketSet, p *productSubject) float32 { return 8 * s.Baskets.RepeatRate(p.Page) }},
	{name: "price", product: func(_ *BasketSet, p *productSubject) float32 { return min(p.price, 18) }},
	{name: "freshness", product: func(s *BasketSet, p *productSubject) float32 {
		return flag(p.page.Published != 0) * (18 - lgTime(s.Time-p.page.Published))
	}},
	{name: "estimate", product: func(_ *BasketSet, p *productSubject) float32 { return lgShare(p.Odds) }},

	// The query.
	{name: "size of the cart", query: func(s *BasketSet) float32 { return 2 * lg(float32(min(len(s.Cart), 12))) }},
	{name: "the cart's sales", query: func(s *BasketSet) float32 { return s.person.cartSupport }},
	{name: "the cart's price", query: func(s *BasketSet) float32 { return min(s.person.cartPrice, 18) }},
	{name: "the cart is of their own", query: func(s *BasketSet) (sum float32) {
		for _, page := range s.Cart {
			sum += 4 * flag(s.Wanted(page)) / float32(len(s.Cart))
		}
		return sum
	}},
	{name: "their baskets", query: func(s *BasketSet) float32 { return lg(s.person.baskets) }},
	{name: "their lines a basket", query: func(s *BasketSet) float32 { return lg(s.person.lines / max(s.person.baskets, 1)) }},
	{name: "their rate of repeats", query: func(s *BasketSet) float32 { return 6 * s.person.repeats / (s.person.lines + 1) }},
	{name: "time since their last", query: func(s *BasketSet) float32 { return flag(s.person.lines > 0) * lgTime(s.Time-s.person.lastAt) }},
	{name: "time since their first", query: func(s *BasketSet) float32 { return flag(s.person.lines > 0) * lgTime(s.Time-s.person.firstAt) }},
	{name: "their views", query: func(s *BasketSet) float32 { return lg(float32(len(s.Trail))) }},
}

// BasketInputWidth is the number of a product's inputs, with any padding.
var BasketInputWidth = vec.Padded(len(slices.DeleteFunc(slices.Clone(basketTable), func(f basketFeature) bool { return f.query != nil })))

func own(c column) func(*BasketSet, *productSubject) float32 {
	return func(s *BasketSet, p *productSubject) float32 { return min(lg(max(s.columns[c][p.slot], 0)), 18) }
}

func (p *productSubject) hasBrandOf(brands []string) float32 {
	return 2 * flag(len(brands) > 0 && slices.Contains(brands, p.page.Brand()))
}

func gap(a, b float32) float32 { return min(2*max(a-b, b-a), 18) }

// due is the time since the person last wanted a page, against their usual time between. It is 0 after one basket.
func (s *BasketSet) due(at slot) float32 {
	t := s.columns
	if t[colOwnBaskets][at] < 2 {
		return 0
	}
	return (t[colOwnDaysAgo][at] + 1) / ((t[colOwnFirstDaysAgo][at]-t[colOwnDaysAgo][at])/(t[colOwnBaskets][at]-1) + 1)
}

// Reasons puts the evidence for a page into words for the visitor, strongest first.
func (s *BasketSet) Reasons(page site.PageID) (words []string) {
	type evidence struct {
		reason basketReason
		weight float32
	}
	var all []evidence
	for i := range basketTable {
		f := &basketTable[i]
		weight := f.blend * s.value(f.share, page)
		if at := slices.IndexFunc(all, func(e evidence) bool { return e.reason == f.reason }); at >= 0 {
			all[at].weight += weight
		} else if weight > 0 {
			all = append(all, evidence{f.reason, weight})
		}
	}
	slices.SortStableFunc(all, func(a, b evidence) int { return cmp.Compare(b.weight, a.weight) })
	// The best sellers are the first ten, or the first fifth of a small shop's products.
	top := s.Baskets.Top[:min(10, (len(s.Baskets.Top)+4)/5)]
	for _, e := range all {
		if e.reason == bestSeller && !slices.ContainsFunc(top, func(p site.ScoredPage) bool { return p.Page == page }) {
			e.reason = byOthers
		}
		if s.Baskets.Sells() {
			words = append(words, e.reason.bought)
		} else {
			words = append(words, e.reason.liked)
		}
	}
	return words
}
