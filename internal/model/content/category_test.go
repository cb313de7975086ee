package content

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

func TestDeclaredCategories(t *testing.T) {
	f := train(t, Input{Pages: []site.Page{
		{URL: "/a", Text: "racket serve", Categories: []string{"Sport > Tennis", "2019", "Uncategorized"}, Published: 1},
		{URL: "/b", Text: "goal keeper", Categories: []string{"sport > Football", "5f3a9c21d7"}, Published: 2},
		{URL: "/c", Text: "packets routing", Categories: []string{"TCP/IP"}},
		{URL: "/d", Text: "packets redundancies", Categories: []string{"Layoffs", "tcp/ip"}, NoIndex: true},
		{URL: "/e", Categories: []string{"Mergers"}, Gone: true},
	}})
	expect(t, "names", f.allNames(), "Sport", "Sport > Tennis", "TCP/IP", "sport > Football")
	expect(t, "a page's", f.categoriesOf("/a"), "Sport", "Sport > Tennis")
	sport, _ := f.Categories.Named("SPORT")
	expect(t, "newest", f.addresses(f.Categories.Newest(sport)), "/b", "/a")
	network, _ := f.Categories.Named("TCP/IP")
	expect(t, "listed members", f.addresses(f.Categories.Newest(network)), "/c")
	expect(t, "keywords", f.Categories.List()[network].Keywords, "packets", "routing")
}

func TestOfHundredsOfCategoriesTheLargestStay(t *testing.T) {
	pages := declaring(simulatedPages(60))
	for i := range pages {
		pages[i].Categories = append(pages[i].Categories, fmt.Sprint("Tag ", i))
	}
	pages[len(pages)-1].Categories = []string{"Tag last"}
	f := train(t, Input{Pages: pages})
	if len(f.Categories.List()) != maxCategories {
		t.Errorf("%d categories", len(f.Categories.List()))
	}
	expect(t, "the first", f.names([]int{0, 1, 2, 3}), "Insurance", "Mortgages", "Savings", "Travel")
	if got := f.categoriesOf(pages[len(pages)-1].URL); !slices.Contains(got, "Travel") {
		t.Errorf("a page whose category was dropped is in %q", got)
	}
}

func TestOwnersKeywordLists(t *testing.T) {
	keywords := map[string][]string{"Homes": {"houses", "lenders"}, "Trips": {"airports", "currency"}, "Pets": {"hamster"}}
	f := train(t, Input{Pages: simulatedPages(10), Settings: site.ContentSettings{Keywords: keywords}}, []string{"/offers/new-house"})
	expect(t, "names", f.allNames(), "Homes", "Insurance", "Mortgages", "Pets", "Savings", "Travel", "Trips")
	homes, _ := f.Categories.Named("Homes")
	expectSubjects(t, "members", f.addresses(f.Categories.Newest(homes)), "mortgages")
	for want, got := range map[string][]string{
		"Homes": f.categoriesOf("/offers/new-house"), // which was not imported
		"Trips": f.names(f.Categories.OfQuery("cheap airport parking")),
		"Pets":  f.with(site.Page{URL: "/new", Text: "Cover for hamsters"}).categoriesOf("/new"),
	} {
		if !slices.Contains(got, want) {
			t.Errorf("%q lacks %s", got, want)
		}
	}
	expect(t, "a query about nothing", f.names(f.Categories.OfQuery("zebra")))
}

func TestAnAddedKeywordChangesOnlyItsCategory(t *testing.T) {
	hamster := site.Page{URL: "/hamster", Text: "A hamster"}
	for origin, learn := range map[string]func(site.ContentSettings) fixture{
		FromText: func(s site.ContentSettings) fixture {
			return train(t, Input{Pages: append(simulatedPages(15), hamster), Settings: s})
		},
		FromPages: func(s site.ContentSettings) fixture {
			return train(t, Input{Pages: append(declaring(simulatedPages(15)), hamster), Settings: s})
		},
		FromAddress: func(s site.ContentSettings) fixture {
			return train(t, Input{Settings: s}, viewedByFive("/news/storm", "/news/flood", "/travel/rome", "/travel/oslo", "/pets/hamster", "/pets/cat")...)
		},
	} {
		before := learn(site.ContentSettings{})
		travel, _ := before.Categories.Named("travel")
		want := slices.Clone(before.Categories.List())
		edited := &want[travel]
		edited.Keywords, edited.Pages, edited.Edited = append(slices.Clone(edited.Keywords), "hamster"), edited.Pages+1, true
		got := learn(site.ContentSettings{Keywords: map[string][]string{"travel": edited.Keywords}}).Categories.List()
		if edited.Origin != origin || !reflect.DeepEqual(got, want) {
			t.Errorf("categories from the %s became\n%v, want\n%v", origin, got, want)
		}
	}
}

func TestCategoriesAreDerivedFromListedText(t *testing.T) {
	pages := simulatedPages(15)
	for n := range 15 {
		pages = append(pages, site.Page{URL: fmt.Sprint("/plans/", n), Title: "Layoffs", Text: "layoffs and SAVING SAVING", NoIndex: true})
	}
	f := train(t, Input{Pages: pages})
	expect(t, "names", f.allNames(), "Insurance", "Mortgages", "Savings", "Travel")
	for c, category := range f.Categories.List() {
		words := subjects[slices.IndexFunc(subjects, func(words []string) bool { return words[0] == nameKey(category.Name) })]
		expectSubjects(t, category.Name, f.addresses(f.Categories.Newest(c)), words[0])
		isWord := func(keyword string) bool { return slices.Contains(words, nameKey(keyword)) }
		if category.Pages != 15 || category.Origin != FromText || !isWord(category.Keywords[0]) || !isWord(category.Keywords[4]) {
			t.Errorf("got %+v", category)
		}
	}
}

func TestDerivedNamesInUseAreKept(t *testing.T) {
	f := train(t, Input{
		Pages:  simulatedPages(40),
		Former: []Category{{Name: "Deposits", Origin: FromText}, {Name: "Pensions", Origin: FromText}},
		Users:  []site.User{{ID: "u", Interests: site.Interests{"Currency": 1}}},
	})
	expect(t, "names", f.allNames(), "Currency", "Deposits", "Insurance", "Mortgages")
}

func TestPhrasesOfTitles(t *testing.T) {
	for title, want := range map[string]string{
		"Chapter 12. Rules of the Road":  "Rules|Road",
		"High-level API: pg_dump 15":     "High-level|API|High-level API",
		"Henry VIII of England":          "Henry|England",
		"Bank of England, interest rate": "Bank|England|Bank of England|interest|rate|interest rate",
		"第5章 ネットワークの設定":                  "ネットワーク|設定|ネットワークの設定",
	} {
		var got []string
		for phrase := range phrasesOf(title, "en") {
			got = append(got, phrase)
		}
		expect(t, title, got, strings.Split(want, "|")...)
	}
}

// viewedByFive is five visits to the same pages: enough for a log to make them public.
func viewedByFive(addresses ...string) [][]string { return slices.Repeat([][]string{addresses}, 5) }

func TestCategoriesFromAddresses(t *testing.T) {
	visits := viewedByFive(
		"/en-gb/news/2024/storm", "/en-gb/news/2024/flood", "/en-gb/credit-cards/gold.html", "/en-gb/2019/07/", "/en-gb/4711",
		"/en-gb/admin/users", "/en-gb/author/jane-roe", "/en-gb/{id}", "/en-gb/hidden/page", "/en-gb/share/0f8fad5b-d9cb-469f-a165-70867728950e",
	)
	visits = append(visits, []string{"/en-gb/takeover/plan", "/en-gb/news/draft"}, []string{"/en-gb/news/2024/flood"})
	f := train(t, Input{Pages: []site.Page{{URL: "/en-gb/hidden/page", NoIndex: true}}}, visits...)
	expect(t, "names", f.allNames(), "Credit cards", "News")
	news, _ := f.Categories.Named("news")
	expect(t, "public members by views", f.addresses(f.Categories.Newest(news)), "/en-gb/news/2024/flood", "/en-gb/news/2024/storm")
	expect(t, "a rare page", f.categoriesOf("/en-gb/news/draft"), "News")
	expect(t, "a query", f.names(f.Categories.OfQuery("best credit card")), "Credit cards")
}

func TestCategoriesOfFlatSites(t *testing.T) {
	expect(t, "a portal", train(t, Input{}, viewedByFive("/sport", "/weather", "/")...).allNames(), "Sport", "Weather")
	expect(t, "under one prefix", train(t, Input{}, viewedByFive("/docs/install/a", "/docs/install/b", "/docs/tuning/a")...).allNames(), "Install", "Tuning")
	var posts, products []string
	for i := range 3 * maxSections {
		posts = append(posts, fmt.Sprintf("/2024/05/%s-for-the-%dth-time%d", []string{"baking", "cycling"}[i%2], i, i))
		products = append(products, fmt.Sprint("/product/B", i))
	}
	expect(t, "a blog", train(t, Input{}, viewedByFive(posts...)...).allNames(), "Baking", "Cycling")
	expect(t, "only ids", train(t, Input{}, viewedByFive(products...)...).allNames(), "Product")
}

func TestKindOf(t *testing.T) {
	f := train(t, Input{Pages: []site.Page{{URL: "/tag/essay", Kind: site.Article}}},
		viewedByFive("/", "/latest", "/news/a", "/latest", "/news/b", "/news/", "/tag/go", "/2024/05/", "/?cat=3", "/?p=3", "/category/go/story")...)
	var directories []string
	for id, address := range f.index.Addresses() {
		if f.Categories.KindOf(site.PageID(id)) == site.Directory {
			directories = append(directories, address)
		}
	}
	expect(t, "directories", directories, "/", "/latest", "/news/", "/tag/go", "/2024/05/", "/?cat=3")
}
