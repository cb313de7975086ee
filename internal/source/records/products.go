package records

import (
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// What a Google Merchant feed has beside the price.
const (
	salePrice    = "sale_price"
	salePeriod   = "sale_price_effective_date"
	regularPrice = "regular_price"
)

// applySale makes the price what a buyer pays now.
func applySale(p *site.Page, now site.Time) {
	price, sale := p.Attributes.Get(site.Price), p.Attributes.Get(salePrice)
	if price.Type != site.NumberType || !slices.ContainsFunc(p.Attributes, func(a site.Attribute) bool { return a.Name == salePrice }) {
		return
	}
	from, to, limited := strings.Cut(p.Attributes.Get(salePeriod).Text, "/")
	changes := []site.Attribute{{Name: regularPrice}}
	if sale.Number > 0 && (!limited || Value(from, site.TimeType).Time() <= now && now < Value(to, site.TimeType).Time()) {
		changes = []site.Attribute{{Name: site.Price, Value: sale}, {Name: regularPrice, Value: price}}
	}
	p.Attributes = site.Sorted(append(changes, p.Attributes...))
}

// mergeVariants makes one page of the rows that share an address but have ids of their own, as a
// product's sizes do. The cheapest one that is available speaks for all, and the page has all their ids.
func mergeVariants(rows []pageRow) (pages []site.Page) {
	places, ids := make(map[string]int, len(rows)), map[int][]string{}
	for i := range rows {
		p := &rows[i].Page
		place, seen := places[p.URL]
		if !seen || p.ID == "" || pages[place].ID == "" || pages[place].ID == p.ID {
			places[p.URL], pages = len(pages), append(pages, *p)
			continue
		}
		if ids[place] == nil {
			ids[place] = []string{pages[place].ID}
		}
		if ids[place] = append(ids[place], p.ID); site.BetterOffer(p.Attributes, pages[place].Attributes) < 0 {
			pages[place] = *p
		}
	}
	for place, all := range ids {
		p := &pages[place]
		p.ID, p.Attributes = all[0], site.Sorted(append([]site.Attribute{{Name: site.Variants, Value: site.ListValue(all...)}}, p.Attributes...))
	}
	return pages
}
