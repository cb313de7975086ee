package content

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/features"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
)

var _ features.Texts = (*Formula)(nil)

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
	got := f.Texts.Search("rates", 1, func(id site.PageID) bool { return id == f.index.ID("/text") })
	if len(got) != 1 || got[0].Page != f.index.ID("/text") {
		t.Errorf("with a filter: %v", got)
	}
	for address, want := range map[string]string{"/title": "en-GB", "/one-word": "en", "/it": "it", "/ja": "ja"} {
		if card := f.pages.Page(f.index.ID(address)); card.Language != want {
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
	expect(t, "links", f.addresses(f.pages.Page(a).Links), "/c", "/b", "/menu")
	if got := f.Texts.Neighbours(a); len(got) != 2 || !near(got[0].Score, 0.5) || f.pages.Page(a).Published != 7 {
		t.Errorf("neighbours %v, published %v", got, f.pages.Page(a).Published)
	}
	// Each page shares one of its two words with each other.
	byPage, byInterest := make([]float32, 3), make([]float32, 3)
	weight := f.Formula.Compare(site.Trail{{Page: b}, {Page: site.NoPage}, {Page: a}}, nil, []site.PageID{b, c, 99}, byPage, byInterest)
	if !near(byPage[0], 0.5) || !near(byPage[1], 0.5) || !near(byInterest[0], 1) || !near(byInterest[1], 0.5) || byPage[2]+byInterest[2] != 0 || weight != 0.5 {
		t.Errorf("the cosines are %v and %v, with a1 = %v", byPage, byInterest, weight)
	}
}

func TestAnyPageMayBeAskedAbout(t *testing.T) {
	for _, f := range []fixture{train(t, Input{}), train(t, Input{Pages: simulatedPages(3)})} {
		for _, id := range []site.PageID{site.NoPage, 1 << 20} {
			imported := f.pages.Imported(id)
			matches := f.Formula.Recommend(Request{Page: id, Trail: site.Trail{{Page: id}}, Limit: 4})
			if imported || f.pages.Page(id).Listed || f.Texts.Duplicates(id, id) || !f.Texts.Fits(id, 0) || f.Categories.KindOf(id) != site.Article ||
				len(matches)+len(f.pages.Page(id).Links)+len(f.Texts.Neighbours(id))+len(f.Categories.Of(id)) > 0 {
				t.Errorf("something is known of page %d", id)
			}
		}
	}
}

func TestPutAddsChangesAndRetiresPages(t *testing.T) {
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
	travel, _ := f.Categories.Named("Travel")
	expect(t, "newest", f.addresses(f.Categories.Newest(travel)), "/travel/new", "/travel/0", "/travel/3")
	if f.pages.Size() != 16 || f.pages.Page(f.index.ID("/travel/1")).Listed || f.Categories.List()[travel].Pages != 3 {
		t.Errorf("%d pages in %+v", f.pages.Size(), f.Categories.List())
	}

}

func TestCachedNeighboursFollowEveryChange(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		pages := simulatedPages(12)
		f := train(t, Input{Pages: pages})
		for range rapid.IntRange(1, 10).Draw(t, "changes") {
			id := site.PageID(rapid.IntRange(0, 3).Draw(t, "page"))
			f.Texts.Neighbours(id)
			changed := rapid.SampledFrom(pages).Draw(t, "like")
			changed.URL, changed.Gone = fmt.Sprint("/travel/", rapid.IntRange(0, 20).Draw(t, "number")), rapid.Bool().Draw(t, "gone")
			cached := f.with(changed).Texts.Neighbours(id)
			f.Texts.neighbours[id].Store(nil)
			fresh := f.Texts.Neighbours(id)
			if !slices.EqualFunc(cached, fresh, func(a, b site.ScoredPage) bool { return near(a.Score, float64(b.Score)) }) {
				t.Fatalf("the cache has %v, and a search finds %v", cached, fresh)
			}
		}
	})
}

func TestAPageWhoseTextIsUnchangedResetsNoCache(t *testing.T) {
	pages := simulatedPages(5)
	f := train(t, Input{Pages: pages})
	before := f.Texts.Neighbours(0)
	pages[0].Image = "/new.png"
	if after := f.with(pages[0]).Texts.Neighbours(0); &after[0] != &before[0] || f.pages.Page(0).Image == "" {
		t.Error("the neighbours were searched for again, or the change is lost")
	}
}

func TestPutTakesNoCategoryFromAnUnlistedPage(t *testing.T) {
	f := train(t, Input{}).with(
		site.Page{URL: "/plan", Title: "Plan", Categories: []string{"Layoffs"}, NoIndex: true},
		site.Page{URL: "/old", Categories: []string{"Mergers"}, Gone: true},
		site.Page{URL: "/news", Title: "News", Categories: []string{"News"}},
	)
	expect(t, "names", f.allNames(), "News")
}

func TestPutOnAModelWithoutPages(t *testing.T) {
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
		f.Texts.Neighbours(f.index.ID("/travel/0")) // so that some are stored
		read, err := Decode(gob.NewDecoder(bytes.NewReader(encoded(t, f.Model))))
		if err != nil {
			t.Fatal(err)
		}
		stored := fixture{read.Model(f.pages), f.index, f.pages}
		r := Request{Interests: site.Interests{"Savings": 1}, Limit: 20}
		expect(t, "recommended", stored.recommended("/travel/0", r), f.recommended("/travel/0", r)...)
		expect(t, "found", stored.found("zeppelin visa"), f.found("zeppelin visa")...)
		if !reflect.DeepEqual(stored.Categories.List(), f.Categories.List()) {
			t.Errorf("got %+v, want %+v", stored.Categories.List(), f.Categories.List())
		}
	}
}

func TestTrainLetsGoOfTheText(t *testing.T) {
	pages := []site.Page{{URL: "/a", Summary: "On zeppelins", Text: "Airships", Links: []string{"/b"}}}
	h := &session.History{Pages: site.NewPageIndex("/a", "/b")}
	imported := catalogue.New(h.Pages, nil, pages)
	m, err := Train(t.Context(), Input{Catalogue: imported, Pages: pages, History: h})
	if err != nil {
		t.Fatal(err)
	}
	if card := imported.Page(0); card.Summary != "On zeppelins" || len(card.Links) != 1 || len(m.Texts.Search("airship", 1, nil)) != 1 {
		t.Errorf("the model lacks something of %+v", card)
	}
	if !reflect.DeepEqual(pages[0], site.Page{URL: "/a"}) {
		t.Errorf("the input still holds %+v", pages[0])
	}
}

func TestTrainStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Train(ctx, Input{Catalogue: catalogue.New(site.NewPageIndex(), nil, nil)}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
