package content

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

// shelfVisits simulates people who keep to one of three shelves of 30 pages, but stray with some chance.
func shelfVisits(stray float64, address func(shelf, page int) string) (visits [][]string) {
	random := rand.New(rand.NewPCG(1, 1))
	for person := range 600 {
		visit := make([]string, 6)
		for i := range visit {
			shelf := person % 3
			if random.Float64() < stray {
				shelf = random.IntN(3)
			}
			visit[i] = address(shelf, random.IntN(1+random.IntN(40))%30)
		}
		visits = append(visits, visit)
	}
	return visits
}

func product(shelf, page int) string { return fmt.Sprintf("/product/%c%d", 'A'+shelf, page) }

func article(shelf, page int) string { return fmt.Sprint("/article/", 100+3*page+shelf) }

func TestPagesReadTogetherAreNamedByWhatTheyShare(t *testing.T) {
	visits := append(shelfVisits(0.2, product), []string{"/product/B1", "/product/9999", "/product/B2", "/admin/users"})
	f := train(t, Input{}, visits...)
	expect(t, "names", f.allNames(), "Product A", "Product B", "Product C")
	expect(t, "a rare page", f.categoriesOf("/product/9999"), "Product B")
	expect(t, "a private page", f.categoriesOf("/admin/users"))
	expect(t, "a page imported later", f.with(site.Page{URL: "/product/C1", Title: "Hat"}).categoriesOf("/product/C1"), "Product C")
	b, _ := f.Categories.Named("Product B")
	if members := f.addresses(f.Categories.Newest(b)); f.Categories.List()[b].Origin != FromReaders || members[0] != "/product/B0" || slices.Contains(members, "/product/9999") {
		t.Errorf("%+v has %q", f.Categories.List()[b], members)
	}

	withHelp := train(t, Input{}, append(visits, viewedByFive("/help/returns", "/help/sizes")...)...)
	expect(t, "beside a section", withHelp.allNames(), "Help", "Product A", "Product B", "Product C")
}

func TestPagesReadTogetherAreNamedAfterTheirLeader(t *testing.T) {
	former := []Category{{Name: "Article group 1 (/article/110)", Origin: FromReaders}}
	f := train(t, Input{Former: former}, shelfVisits(0.2, article)...)
	expect(t, "a former name", f.categoriesOf(article(1, 0)), former[0].Name)
	for _, shelf := range []int{0, 2} {
		name := f.categoriesOf(article(shelf, 7))[0]
		if !strings.HasSuffix(name, " ("+article(shelf, 0)+")") || strings.Contains(name, "group 1") {
			t.Errorf("shelf %d is called %q", shelf, name)
		}
	}
}

func TestReadingAtRandomMakesNoGroups(t *testing.T) {
	expect(t, "names", train(t, Input{}, shelfVisits(1, product)...).allNames(), "Product")
}
