package extract

import (
	"encoding/json"
	"testing"
)

func TestDeclaredAttributes(t *testing.T) {
	linked := func(data string) string { return `<script type="application/ld+json">` + data + `</script>` }
	for head, want := range map[string]string{
		linked(`{"@type":"Product","sku":4471,"brand":{"name":"Fjell &amp; Co"},"aggregateRating":{"ratingValue":"4.5"},"offers":[
			{"price":5,"priceCurrency":"EUR","availability":"https://schema.org/OutOfStock"},
			{"price":"12.50","priceCurrency":"EUR","availability":"http://schema.org/InStock"}]}`): `4471{"available":true,"brand":"Fjell \u0026 Co","currency":"EUR","price":12.5,"rating":4.5}`,
		linked(`{"@graph":[{"@type":"ProductGroup","productGroupID":"g","hasVariant":[{"offers":{"availability":"SoldOut","priceSpecification":[
			{"price":9,"priceType":"ListPrice"},{"price":7,"priceCurrency":"GBP"}]}}]}]}`): `g{"available":false,"currency":"GBP","price":7}`,
		linked(`{"@type":"Product","offers":{"@type":"AggregateOffer","lowPrice":3,"highPrice":9}}`):                      `{"price":3}`,
		linked(`{"@type":"NewsArticle","isAccessibleForFree":"False","expires":"2030-01-02","author":[{"name":"Ann"}]}`):  `{"author":"Ann","expires":"2030-01-02T00:00:00Z","paywalled":true}`,
		linked(`{"@type":"Product","offers":{"price":"call us","availability":7}}`):                                       `{}`,
		`<meta property="product:price:amount" content="1.299,00"><meta property="product:availability" content="oos">`:   `{"available":false,"price":1299}`,
		`<meta property="article:content_tier" content="locked"><meta property="product:retailer_item_id" content="a-1">`: `a-1{"paywalled":true}`,
	} {
		d, err := HTML([]byte("<!doctype html><title>Tent</title>"+head+"<p>A tent for two."), "", "")
		if err != nil {
			t.Fatal(err)
		}
		if attributes, _ := json.Marshal(d.Attributes); d.ID+string(attributes) != want {
			t.Errorf("got %s%s, want %s", d.ID, attributes, want)
		}
	}
}
