package source

import (
	"fmt"
	"slices"
	"testing"

	"example.com/usher/internal/site"
)

func TestOnlyParametersThatNamePagesAreFound(t *testing.T) {
	settings := site.DefaultSettings()
	rules := settings.AddressRules()
	var w ParameterWatch
	for i := range 300 {
		person, topic := i/3, i%20
		for _, raw := range []string{
			fmt.Sprintf("/viewtopic.php?t=%d&visit=%d&sort=%d", topic, person, i%3),
			fmt.Sprintf("/news?id=%d&utm_content=%d", i%2, topic),
			fmt.Sprintf("/index.php?product_id=%d", i%11), "/", "/",
			fmt.Sprintf("/about?seldom=%d", topic), "/about", "/about",
		} {
			page, _, _ := rules.Canonical(raw)
			w.Observe(raw, page, site.Person{Visitor: fmt.Sprint(person)})
		}
	}
	if got, want := w.Dropped(), []Parameter{{"t", "/viewtopic.php", 20}, {"product_id", "/index.php", 11}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
