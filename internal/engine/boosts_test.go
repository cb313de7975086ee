package engine_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

func TestMenusAreLeftOutUnlessTheyAreATableOfContents(t *testing.T) {
	e := start(t, nil)
	offered := func(inMenus []site.Page) bool {
		here := teaShop()[0]
		for _, page := range inMenus {
			here.MenuLinks = append(here.MenuLinks, page.URL)
		}
		e.Model.Live.Put([]site.Page{here})
		for _, item := range ask(t, e, engine.Request{Page: here.URL, Limit: 20}).Recommendations {
			if item.Page == inMenus[0].URL {
				return true
			}
		}
		return false
	}
	if short, whole := offered(teaShop()[1:3]), offered(teaShop()[1:]); short || !whole {
		t.Errorf("a page in a short menu is offered: %v; in a menu of the whole site: %v", short, whole)
	}
}

func TestABoostLiftsAPageThatNothingProposes(t *testing.T) {
	e := start(t, nil)
	menu := teaShop()[0]
	menu.MenuLinks = []string{"/tea/chai"}
	e.Model.Live.Put([]site.Page{menu})
	firsts := func(pattern string, factor float64) []string {
		settings := site.DefaultSettings()
		settings.Content.Boost = map[string]float64{pattern: factor}
		boosted := e.WithSettings(&settings)
		list, err := boosted.Recommend(&engine.Request{List: "for_you", Page: menu.URL, Limit: 2, Time: noon}, &engine.Profile{})
		if err != nil {
			t.Fatal(err)
		}
		return []string{list.Items[0].Page, ask(t, boosted, engine.Request{Page: menu.URL, Limit: 2}).Recommendations[0].Page}
	}
	for _, page := range teaShop()[1:] {
		if got := firsts(page.URL, 1000); slices.Equal(got, []string{page.URL, page.URL}) == page.NoIndex {
			t.Errorf("with %s boosted, the lists begin with %v", page.URL, got)
		}
	}
	if got := firsts("/bikes/*", 1000); !strings.HasPrefix(got[0], "/bikes/") || !strings.HasPrefix(got[1], "/bikes/") {
		t.Errorf("with the bikes boosted, the lists begin with %v", got)
	}
	if got := firsts("/bikes/*", 2); !slices.Equal(got, firsts("/bikes/*", 1)) {
		t.Errorf("a small boost put %v first", got)
	}
}
