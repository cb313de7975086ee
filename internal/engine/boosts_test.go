package engine_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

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
