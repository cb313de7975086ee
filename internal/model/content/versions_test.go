package content

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

// manualIn publishes the simulated site once in each folder.
func manualIn(folders ...string) (pages []site.Page) {
	for _, folder := range folders {
		for _, p := range simulatedPages(4) {
			p.URL, p.Text = folder+p.URL, p.Text+" edition"+strings.Trim(folder, "/docs")
			pages = append(pages, p)
		}
	}
	return pages
}

func expectAllUnder(t *testing.T, what string, addresses []string, count int, prefix string) {
	t.Helper()
	if len(addresses) != count || slices.ContainsFunc(addresses, func(a string) bool { return !strings.HasPrefix(a, prefix) }) {
		t.Errorf("%s: got %q, want %d under %s", what, addresses, count, prefix)
	}
}

func TestAManualsVersions(t *testing.T) {
	for current, others := range map[string][]string{
		"/docs/2.10":   {"/docs/1.0", "/docs/2.9", "/docs/3.0-beta1", "/docs/dev"},
		"/docs/latest": {"/docs/1.0", "/docs/2.0"},
		"/docs/stable": {"/docs/latest", "/docs/v3"},
		"/docs":        {"/docs/1.x", "/docs/next"},
		"/15":          {"/9.6", "/14"},
	} {
		news := site.Page{URL: "/news", Title: "News", Text: "A passport and a visa for the flight abroad."}
		retired := site.Page{URL: others[0] + "/cheques", Title: "Cheques", Text: "Paper cheques."}
		f := train(t, Input{Pages: append(manualIn(append(others, current)...), news, retired)})
		for _, folder := range append(others, current) {
			expectAllUnder(t, "on a version's page", f.recommended(folder+"/savings/0", Request{Limit: 3}), 3, folder+"/savings/")
		}
		expectAllUnder(t, "from outside", f.recommended("/news", Request{}), 4, current+"/travel/")
		expectAllUnder(t, "search", f.found("mortgages"), 4, current+"/mortgages/")
		expect(t, "a page that only an old version has", f.found("cheques"), retired.URL)
	}
}

func TestNumberedFoldersAreNotAlwaysVersions(t *testing.T) {
	pages := simulatedPages(12)
	for i := range pages {
		pages[i].URL = fmt.Sprintf("/course/%d/%s", i/4, subjectOf(pages[i].URL))
	}
	for product := range 30 {
		for _, tab := range []string{"reviews", "delivery"} {
			pages = append(pages, site.Page{URL: fmt.Sprintf("/p/%d/%s", product, tab), Text: "Nothing is known yet about the " + tab + " of this product."})
		}
	}
	f := train(t, Input{Pages: pages})
	expectAllUnder(t, "other texts at like addresses", f.found("mortgages"), 12, "/course/")
	expectAllUnder(t, "many products with the same tabs", f.found("reviews"), 30, "/p/")
}
