package content

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"

	"example.com/usher/internal/features"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

var _ features.Content = (*Model)(nil)

func TestSearch(t *testing.T) {
	f := train(t, Input{Pages: []site.Page{
		{URL: "/title", Language: "en-GB", Title: "Mortgage rates", Text: "What we charge for loans on houses"},
		{URL: "/text", Language: "en", Title: "Loans on houses", Text: "What we charge as mortgage rates"},
		{URL: "/one-word", Title: "Rates", Text: "Rates"},
		{URL: "/hidden", Title: "Mortgage rates", NoIndex: true},
		{URL: "/gone", Title: "Mortgage rates", Gone: true},
		{URL: "/it", Title: "Pacchetti", Text: "Il sistema che viene con la gestione dei pacchetti della città: the end"},
		{URL: "/ja", Title: "ネットワーク設定", Text: "ファイルシステムの管理について"},
	}})
	// "The" is a stop word in English, but not on the Italian page.
	expect(t, "titles first, all words first", f.found("the MORTGAGES rate"), "/title", "/text", "/one-word", "/it")
	expect(t, "Italian", f.found("pacchetto"), "/it")
	expect(t, "without accents", f.found("citta"), "/it")
	expect(t, "Japanese", f.found("ファイル"), "/ja")
	expect(t, "unknown words", f.found("zebra"))
	expect(t, "no words", f.found(" ?! "))
	got := f.Search("rates", 1, func(id site.PageID) bool { return id == f.index.ID("/text") })
	if len(got) != 1 || got[0].Page != f.index.ID("/text") {
		t.Errorf("with a filter: %v", got)
	}
	for address, want := range map[string]string{"/title": "en-GB", "/one-word": "en", "/it": "it", "/ja": "ja"} {
		if card, _ := f.Card(f.index.ID(address)); card.Language != want {
			t.Errorf("%s is in %q, want %q", address, card.Language, want)
		}
	}
}

func TestSignals(t *testing.T) {
	f := train(t, Input{Pages: []site.Page{
		{URL: "/a", Text: "apple banana", Links: []string{"/c", "/a", "/b"}, MenuLinks: []string{"/b", "/menu"}, Published: 7},
		{URL: "/b", Text: "banana cherry"},
		{URL: "/c", Text: "cherry apple"},
	}})
	a, b, c := f.index.ID("/a"), f.index.ID("/b"), f.index.ID("/c")
	expect(t, "links", f.addresses(f.Links(a)), "/c", "/b", "/menu")
	if got := f.Neighbours(a); len(got) != 2 || !near(got[0].Score, 0.5) || f.Published(a) != 7 {
		t.Errorf("neighbours %v, published %v", got, f.Published(a))
	}
	// 2a + b has the squared length 4 + 1 + 2×2×0.5 = 7.
	const rootOfSeven = 2.6457513
	got := []float32{9, 9, 9}
	f.Similarities([]site.ScoredPage{{Page: a, Score: 2}, {Page: b, Score: 1}, {Page: site.NoPage, Score: 1}}, []site.PageID{a, c, 99}, got)
	if !near(got[0], 2.5/rootOfSeven) || !near(got[1], 1.5/rootOfSeven) || got[2] != 0 {
		t.Errorf("similarities %v", got)
	}
}

func TestAnyPageMayBeAskedAbout(t *testing.T) {
	for _, f := range []fixture{train(t, Input{}), train(t, Input{Pages: simulatedPages(3)})} {
		for _, id := range []site.PageID{site.NoPage, 1 << 20} {
			_, imported := f.Card(id)
			matches := f.Recommend(Request{Page: id, Trail: site.Trail{{Page: id}}, Limit: 4})
			if imported || f.Listed(id) || f.Duplicates(id, id) || !f.Fits(id, 0) || f.KindOf(id) != site.Article ||
				len(matches)+len(f.Links(id))+len(f.Neighbours(id))+len(f.CategoriesOf(id))+len(f.Newest(int(id))) > 0 {
				t.Errorf("something is known of page %d", id)
			}
		}
	}
}

func TestWithAddsChangesAndRetiresPages(t *testing.T) {
	before := train(t, Input{Pages: declaring(simulatedPages(4))})
	before.recommended("/travel/0", Request{}) // fills the cache, which must not hide the changes
	f := before.
		with(site.Page{URL: "/travel/new", Title: "Travel by zeppelin", Text: "currency airport", Categories: []string{"travel"}, Published: 5}).
		with(site.Page{URL: "/travel/1", Gone: true}, site.Page{URL: "/travel/2", Title: "Hamsters", Categories: []string{"Pets"}})

	got := f.recommended("/travel/0", Request{Limit: 2})
	slices.Sort(got)
	expect(t, "recommended", got, "/travel/3", "/travel/new")
	expectSubjects(t, "on the new page", f.recommended("/travel/new", Request{Limit: 2}), "travel")
	expect(t, "for a new category", f.recommended("", Request{Interests: site.Interests{"pets": 1}}), "/travel/2")
	expect(t, "a new word", f.found("zeppelins"), "/travel/new")
	got = f.found("travel")
	slices.Sort(got)
	expect(t, "an old word", got, "/travel/0", "/travel/3", "/travel/new")
	travel, _ := f.CategoryNamed("Travel")
	expect(t, "newest", f.addresses(f.Newest(travel)), "/travel/new", "/travel/0", "/travel/3")
	if f.CatalogueSize() != 16 || f.Listed(f.index.ID("/travel/1")) || f.Categories()[travel].Pages != 3 {
		t.Errorf("%d pages in %+v", f.CatalogueSize(), f.Categories())
	}

	expect(t, "the former model's search", before.found("zeppelin"))
	expect(t, "the former model's category", before.addresses(before.Newest(travel)), "/travel/0", "/travel/1", "/travel/2", "/travel/3")
}

func TestWithTakesNoCategoryFromAnUnlistedPage(t *testing.T) {
	f := train(t, Input{}).with(
		site.Page{URL: "/plan", Title: "Plan", Categories: []string{"Layoffs"}, NoIndex: true},
		site.Page{URL: "/old", Categories: []string{"Mergers"}, Gone: true},
		site.Page{URL: "/news", Title: "News", Categories: []string{"News"}},
	)
	expect(t, "names", f.allNames(), "News")
}

func TestWithOnAModelWithoutPages(t *testing.T) {
	f := train(t, Input{})
	for _, p := range declaring(simulatedPages(5)) {
		f = f.with(p)
	}
	expectSubjects(t, "recommended", f.recommended("/savings/0", Request{}), "savings")
	expectSubjects(t, "found", f.found("premiums"), "insurance")
	expectSubjects(t, "by interest", f.recommended("", Request{Interests: site.Interests{"Travel": 1}}), "travel")
}

func encoded(t testing.TB, m *Model) []byte {
	t.Helper()
	var buffer bytes.Buffer
	if err := m.Encode(gob.NewEncoder(&buffer)); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

func TestAStoredModelAnswersAlike(t *testing.T) {
	in := Input{Pages: simulatedPages(10)}
	for i := range 30 {
		in.Users = append(in.Users, site.User{ID: fmt.Sprint("user-", i), Interests: site.Interests{subjects[i%4][0]: 1, subjects[i%3][0]: 0.5}})
	}
	if data := encoded(t, train(t, in).Model); !bytes.Equal(data, encoded(t, train(t, in).Model)) || bytes.Contains(data, []byte("user-")) {
		t.Error("the model differs from run to run, or names a user")
	}
	for _, f := range []fixture{train(t, Input{}), train(t, in), train(t, in).with(site.Page{URL: "/new", Text: "travel by zeppelin"})} {
		f.Neighbours(f.index.ID("/travel/0")) // so that some are stored
		read, err := Decode(gob.NewDecoder(bytes.NewReader(encoded(t, f.Model))))
		if err != nil {
			t.Fatal(err)
		}
		stored := fixture{read, f.index}
		r := Request{Interests: site.Interests{"Savings": 1}, Limit: 20}
		expect(t, "recommended", stored.recommended("/travel/0", r), f.recommended("/travel/0", r)...)
		expect(t, "found", stored.found("zeppelin visa"), f.found("zeppelin visa")...)
		if !reflect.DeepEqual(stored.Categories(), f.Categories()) || stored.CatalogueSize() != f.CatalogueSize() {
			t.Errorf("got %+v, want %+v", stored.Categories(), f.Categories())
		}
	}
}

func TestModelsAreUsedWhileOthersAreMade(t *testing.T) {
	pages := declaring(simulatedPages(10))
	f := train(t, Input{Pages: pages})
	var group sync.WaitGroup
	for _, p := range pages {
		group.Go(func() {
			p.Text += " zeppelin"
			changed := fixture{f.With([]site.Page{p}, f.index), f.index}
			expect(t, "found", changed.found("zeppelin"), p.URL)
			expectSubjects(t, "recommended", f.recommended(p.URL, Request{}), subjectOf(p.URL))
		})
	}
	group.Wait()
}

func TestTrainLetsGoOfTheText(t *testing.T) {
	pages := []site.Page{{URL: "/a", Summary: "On zeppelins", Text: "Airships", Links: []string{"/b"}}}
	m, err := Train(t.Context(), Input{Pages: pages, History: &session.History{Pages: site.NewPageIndex("/a", "/b")}})
	if err != nil {
		t.Fatal(err)
	}
	if card, _ := m.Card(0); card.Summary != "On zeppelins" || len(m.Links(0)) != 1 || len(m.Search("airship", 1, nil)) != 1 {
		t.Errorf("the model lacks something of %+v", card)
	}
	if !reflect.DeepEqual(pages[0], site.Page{URL: "/a"}) {
		t.Errorf("the input still holds %+v", pages[0])
	}
}

func TestTrainStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Train(ctx, Input{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
