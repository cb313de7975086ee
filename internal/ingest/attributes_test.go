package ingest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/source/pages"
	"example.com/usher/internal/web/webtest"
)

// importPages reads a source, or else a table given as its text, and returns the notices.
func importPages(t *testing.T, s *webtest.Server, from string) string {
	t.Helper()
	im := s.Ingest.Import(ingest.ReadOptions{})
	if pages.IsSource(from) {
		webtest.Must(t, im.PageSource(t.Context(), from, nil))
	} else {
		webtest.Must(t, im.PageTable(t.Context(), "table", strings.NewReader(from)))
	}
	webtest.Must(t, im.Finish(t.Context()))
	return strings.Join(im.Reports[0].Notices, "\n")
}

// expectPage compares a page's address, title and attributes. Of a page that is gone there is nothing.
func expectPage(t *testing.T, s *webtest.Server, address, want string) {
	t.Helper()
	list, err := s.AsOwner().Recommend(t.Context(), engine.Request{List: "new", Candidates: []string{address}, Filter: "available || !available || has(expires)"})
	webtest.Must(t, err)
	var got string
	for _, item := range list.Items {
		attributes, _ := json.Marshal(item.Attributes)
		got = fmt.Sprintf("%s %s %s", item.Page, item.Title, attributes)
	}
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestUnknownColumnsAreTypedAttributes(t *testing.T) {
	s := webtest.Start(t)
	notices := importPages(t, s, "SKU;Name;Price;In stock;Weight (kg);GTIN;Zone;Colours;Restocked;Editor\n"+
		"a1;Tent;1.299,00 €;yes;heavy;4006381333931;01;red|green;03.04.2025;203.0.113.7\n"+
		"a2;Pegs;9,50 €;no;1,250;4006381333932;12;red;25.04.2025;Ann\n"+
		"a3;Tarp;on request;;2,5;;;;;\n")
	expectPage(t, s, "/item/a1", `/item/a1 Tent {"available":true,"colours":["red","green"],"currency":"EUR","gtin":"4006381333931","price":1299,"restocked":"2025-04-03T00:00:00Z","zone":"01"}`)
	expectPage(t, s, "/item/a3", `/item/a3 Tarp {"weight_kg":2.5}`)
	for _, named := range []string{`/item/a1, the attribute "weight_kg" must be a number`, `/item/a3, the attribute "price" must be`, `"editor" holds an IP address`} {
		if !strings.Contains(notices, named) {
			t.Errorf("the notices lack %s: %s", named, notices)
		}
	}

	// A later table keeps the types, and changes only its own columns.
	importPages(t, s, "sku,zone,weight_kg\na3,7,\n")
	expectPage(t, s, "/item/a3", `/item/a3 Tarp {"zone":"7"}`)
	notices = importPages(t, s, `{"url":"/a","title":"A","attributes":{"zone":7,"code":"12","Screen size":5,"price":"3.50"}}`)
	if expectPage(t, s, "/a", `/a A {"Screen size":5,"code":"12","price":3.5}`); !strings.Contains(notices, `"zone" must be a text`) {
		t.Errorf("the notices are %s", notices)
	}
}

func TestMerchantFeeds(t *testing.T) {
	const item = `<item><g:id>%s</g:id><g:title>%s</g:title><g:link>https://site.test/%s</g:link><g:price>%s USD</g:price><g:sale_price>%s</g:sale_price>` +
		`<g:availability>%s</g:availability><g:brand>Fjell</g:brand><g:shipping><g:price>4 USD</g:price></g:shipping></item>`
	xml, tsv := `<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel><title>Shop</title>`, "id\ttitle\tlink\tprice\tsale price\tavailability\tbrand\n"
	for _, row := range [][]any{
		{"s", "Tent S", "tent?variant=1", "90.00", "", "out_of_stock"},
		{"m", "Tent M", "tent?variant=2", "1,200.00", "999.00 USD", "in stock"},
		{"p", "Pegs", "pegs", "9.50", "", "out of stock"},
	} {
		xml, tsv = xml+fmt.Sprintf(item, row...), tsv+fmt.Sprintf("%s\t%s\thttps://site.test/%s\t%s USD\t%s\t%s\tFjell\n", row...)
	}
	xml += "</channel></rss>"
	feeds := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{"/feed.xml": xml, "/feed.tsv": tsv}[r.URL.Path])
	}))
	defer feeds.Close()
	for _, from := range []string{tsv, feeds.URL + "/feed.tsv", feeds.URL + "/feed.xml"} {
		s := webtest.Start(t)
		importPages(t, s, from)
		expectPage(t, s, "/item/m", `/tent Tent M {"available":true,"brand":"Fjell","currency":"USD","price":999,"regular_price":1200,"sale_price":999,"variants":["s","m"]}`)
		expectPage(t, s, "/item/p", `/pegs Pegs {"available":false,"brand":"Fjell","currency":"USD","price":9.5}`)
		if strings.HasSuffix(from, ".xml") {
			xml = strings.ReplaceAll(xml, "/pegs", "/stakes")
			importPages(t, s, from)
			expectPage(t, s, "/pegs", "")
		}
	}
}

func TestReadingASiteAgainUndoesNothingOfTheOwners(t *testing.T) {
	s, folder := webtest.Start(t), t.TempDir()
	publish := func(price string) {
		for _, name := range []string{"tent", "pegs"} {
			page := `<!doctype html><title>` + name + `</title><meta property="product:price:amount" content="` + price + `"><meta property="og:availability" content="instock"><p>On ` + name
			webtest.Must(t, os.WriteFile(filepath.Join(folder, name+".html"), []byte(page), 0o600))
		}
		importPages(t, s, folder)
	}
	importPages(t, s, "url,id,margin\n/tent.html,T1,0.5\n")
	publish("5")
	expectPage(t, s, "/item/T1", `/tent.html tent {"available":true,"margin":0.5,"price":5}`)

	s.OK(s.Secret, "PATCH /v1/pages", `{"pages":[{"id":"T1","title":"Ours","attributes":{"available":false}}]}`)
	s.OK(s.Secret, "PUT /v1/pages", `{"pages":[{"url":"/pegs.html","gone":true}]}`)
	publish("66")
	importPages(t, s, "url,title\n/pegs.html,Pegs\n")
	expectPage(t, s, "/item/T1", `/tent.html Ours {"available":false,"margin":0.5,"price":66}`)
	expectPage(t, s, "/pegs.html", "")

	s.OK(s.Secret, "PATCH /v1/pages", `{"pages":[{"url":"/pegs.html","gone":false,"title":""},{"id":"T1","attributes":{"available":null}}]}`)
	expectPage(t, s, "/item/T1", `/tent.html Ours {"available":true,"margin":0.5,"price":66}`)
	expectPage(t, s, "/pegs.html", `/pegs.html pegs {"available":true,"price":66}`)

	if retired, err := s.Ingest.DropPageSource(t.Context(), folder); retired != 1 || err != nil {
		t.Errorf("%d pages were retired: %v", retired, err)
	}
	webtest.Must(t, s.Refresh(t.Context()))
	expectPage(t, s, "/item/T1", `/tent.html Ours {"margin":0.5}`)
}
