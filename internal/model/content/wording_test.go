package content

import (
	"fmt"
	"testing"

	"example.com/usher/internal/catalogue"
)

func TestWordingOfAnAddress(t *testing.T) {
	for address, want := range map[string]string{
		"/":                                  `"" []`,
		"/history/apollo/apollo-13/log.html": `"log" ["history" "apollo" "history apollo" "apollo 13"]`,
		"/2015/03/19/dynamic-dns-guide/":     `"dynamic DNS guide" ["dynamic DNS guide"]`,
		"/article/87a99ad922":                `"" ["article"]`,
		"/blog/author/ann-smith/":            `"" ["blog"]`,
		"/shop/view?id=7":                    `"" ["shop"]`,
	} {
		if w := WordingOf(address, &catalogue.Page{}); fmt.Sprintf("%q %q", w.Name, w.Sections) != want {
			t.Errorf("%s has the name %q and the sections %q, want %s", address, w.Name, w.Sections, want)
		}
	}
}
