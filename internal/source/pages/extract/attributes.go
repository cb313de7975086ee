package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/records"
)

// declarations says where a page may declare each attribute, the best place first.
var declarations = []struct {
	name      string
	valueType site.ValueType
	places    string
}{
	{site.Price, site.NumberType, "ld:price product:sale_price:amount product:price:amount og:price:amount"},
	{site.Currency, site.TextType, "ld:currency product:price:currency og:price:currency"},
	{site.Brand, site.TextType, "ld:brand product:brand og:brand"},
	{site.Available, site.BoolType, "ld:available product:availability og:availability"},
	{site.Expires, site.TimeType, "ld:expires article:expiration_time product:expiration_time"},
	{site.Paywalled, site.BoolType, "ld:paywalled"},
	{"color", site.TextType, "ld:color product:color"},
	{"rating", site.NumberType, "ld:rating"},
	{"author", site.TextType, "ld:author"},
}

func (m metadata) attributes() site.PageAttributes {
	if tier := strings.ToLower(m.first("article:content_tier")); tier != "" {
		m.add("ld:paywalled", strconv.FormatBool(tier == "locked"))
	}
	var found []site.Attribute
	for _, d := range declarations {
		for place := range strings.FieldsSeq(d.places) {
			if v := records.Value(shorten(html.UnescapeString(m.first(place)), maxTitle), d.valueType); v.Type == d.valueType {
				found = append(found, site.Attribute{Name: d.name, Value: v})
			}
		}
	}
	return site.Sorted(found)
}

// addFacts takes in what JSON-LD says of a page's own subject.
func (m metadata) addFacts(t *thing) {
	m.add("ld:id", cmp.Or(t.SKU...), cmp.Or(t.ProductID...), cmp.Or(t.GroupID...))
	m.add("ld:color", t.Color...)
	m.add("ld:expires", t.Expires, t.ValidThrough)
	if slices.ContainsFunc(t.Type, func(name string) bool { return strings.HasSuffix(name, "Event") }) && strings.Contains(t.EndDate, "T") {
		m.add("ld:expires", t.EndDate)
	}
	if free := records.Value(cmp.Or(t.Free...), site.BoolType); free.Type == site.BoolType {
		m.add("ld:paywalled", strconv.FormatBool(!free.Bool()))
	}
	for _, brand := range t.Brand {
		m.add("ld:brand", brand.Name)
	}
	for _, author := range t.Author {
		m.add("ld:author", author.Name)
	}
	for _, rating := range t.Rating {
		m.add("ld:rating", rating.RatingValue...)
	}
	if offers := t.offers(); len(offers) > 0 {
		for _, a := range slices.MinFunc(offers, site.BetterOffer) {
			m.add("ld:"+a.Name, a.String())
		}
	}
}

// offers lists those of a product and of its variants.
func (t *thing) offers() (offers []site.PageAttributes) {
	for _, variant := range t.Variants {
		offers = append(offers, variant.offers()...)
	}
	for _, o := range t.Offers {
		if inner := o.offers(); len(inner) > 0 { // of an AggregateOffer
			offers = append(offers, inner...)
			continue
		}
		price, currency := cmp.Or(slices.Concat(o.Price, o.LowPrice)...), o.Currency
		for _, stated := range o.Prices {
			if stated.PriceType == "" { // and not a list price that is struck through
				price, currency = cmp.Or(price, cmp.Or(stated.Price...)), cmp.Or(currency, stated.Currency)
			}
		}
		offers = append(offers, site.PageAttributes{
			{Name: site.Available, Value: records.Value(cmp.Or(o.Availability...), site.BoolType)},
			{Name: site.Currency, Value: site.TextValue(currency)},
			{Name: site.Price, Value: records.Value(price, site.NumberType)},
		})
	}
	return offers
}

// isOneProduct is true of a product's page, which may have little text beside its teasers of others.
func (m metadata) isOneProduct() bool {
	return strings.HasPrefix(m.first("og:type"), "product") && len(m.values["ld:price"]) <= 1 && m.first("ld:price", "product:price:amount", "og:price:amount") != ""
}
