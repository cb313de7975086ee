package content

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

func near(got float32, want float64) bool { return math.Abs(float64(got)-want) < 1e-5 }

// Every word is on two pages, so all are equally rare, and a page's vector is
// 1/√2 on each of its two words.
func TestScoreWorkedExample(t *testing.T) {
	f := train(t, Input{
		Pages: []site.Page{
			{URL: "/a", Text: "apple banana"}, {URL: "/b", Text: "banana cherry"}, {URL: "/c", Text: "cherry date"},
			{URL: "/d", Text: "date elder"}, {URL: "/e", Text: "elder apple"},
		},
		Settings: site.ContentSettings{Keywords: map[string][]string{"Cherry": nil}},
	})
	half := math.Sqrt(0.5)
	type row struct {
		page                      string
		score, byPage, byInterest float64
	}
	// Having read /d and answered "Cherry", the preferences are (cherry + /d) / √2.
	for name, c := range map[string]struct {
		request Request
		want    []row
	}{
		"the page alone": {Request{}, []row{{"/b", 0.5, 0.5, 0}, {"/e", 0.5, 0.5, 0}}},
		"with an answer": {
			Request{Interests: site.Interests{"CHERRY": 0.4}},
			[]row{{"/b", 0.25 + half/2, 0.5, half}, {"/c", half / 2, 0, half}, {"/e", 0.25, 0.5, 0}},
		},
		"with an answer and a trail": {
			Request{Interests: site.Interests{"cherry": 1}, Trail: trailOf(f.index, "/d", "/a")},
			[]row{{"/b", 0.5, 0.5, 0.5}, {"/c", 0.25 + half/4, 0, 0.5 + half/2}, {"/e", 0.25 + half/4, 0.5, half / 2}},
		},
	} {
		c.request.Page, c.request.Limit = f.index.ID("/a"), 10
		got := f.Formula.Recommend(c.request)
		slices.SortFunc(got, func(a, b Match) int { return int(a.Page - b.Page) })
		if !slices.EqualFunc(got, c.want, func(m Match, r row) bool {
			return f.index.Address(m.Page) == r.page && near(m.Score, r.score) && near(m.ByPage, r.byPage) && near(m.ByInterest, r.byInterest)
		}) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}

	f.Formula.Tuning = Tuning{PageWeight: 0.8, Threshold: 0.2} // /c now scores 0.14
	expect(t, "other parameters", f.recommended("/a", Request{Interests: site.Interests{"Cherry": 1}}), "/b", "/e")
}

func TestRecommendationsKeepToTheSubject(t *testing.T) {
	pages := simulatedPages(20)
	f := train(t, Input{Pages: pages})
	for _, p := range pages {
		got := f.recommended(p.URL, Request{})
		if expectSubjects(t, p.URL, got, subjectOf(p.URL)); len(got) != 4 || slices.Contains(got, p.URL) {
			t.Errorf("%s: got %q", p.URL, got)
		}
	}
}

func TestWhatIsNeverRecommended(t *testing.T) {
	pages := simulatedPages(12)
	current, other := pages[0], pages[4]
	variant := func(p site.Page, change func(*site.Page)) {
		words := strings.Fields(p.Text)
		slices.Sort(words)
		p.Text = strings.Join(words, " ") // the same vector in other wording
		change(&p)
		pages = append(pages, p)
	}
	variant(current, func(p *site.Page) { p.URL, p.NoIndex = "/x/noindex", true })
	variant(current, func(p *site.Page) { p.URL, p.Gone = "/x/gone", true })
	variant(current, func(p *site.Page) { p.URL, p.Language = "/x/welsh", "cy" })
	variant(current, func(p *site.Page) { p.URL, p.Kind = "/x/listing", site.Directory })
	variant(current, func(p *site.Page) { p.URL, p.Text = "/x/copy", current.Text+" updated" })
	variant(current, func(p *site.Page) {
		p.URL, p.Text = "/x/version", current.Text[:len(current.Text)*3/4]+" "+other.Text[:60]
	})
	variant(other, func(p *site.Page) { p.URL, p.Text = "/savings/twin", other.Text })
	f := train(t, Input{Pages: pages})

	got := f.recommended(current.URL, Request{Limit: 100, Trail: trailOf(f.index, "/savings/2", current.URL)})
	for _, address := range got {
		if subjectOf(address) == "x" || address == "/savings/2" || address == current.URL {
			t.Errorf("%s was recommended", address)
		}
	}
	if slices.Contains(got, other.URL) == slices.Contains(got, "/savings/twin") {
		t.Errorf("want one of two twins, got %q", got)
	}
	for address, want := range map[string]bool{"/x/welsh": false, "/x/copy": false, "/x/version": false, other.URL: true, "/unknown": true} {
		if f.Texts.Fits(f.index.ID(current.URL), f.index.ID(address)) != want {
			t.Errorf("Fits(%s) is not %v", address, want)
		}
	}
	onlyListing := func(id site.PageID) bool { return f.index.Address(id) == "/x/listing" }
	expect(t, "without articles", f.recommended(current.URL, Request{Allow: onlyListing}), "/x/listing")
	expectSubjects(t, "on a noindex page", f.recommended("/x/noindex", Request{Limit: 1, Allow: func(id site.PageID) bool { return subjectOf(f.index.Address(id)) != "x" }}), "savings")
}

func TestRecommendsBeyondTheNeighbours(t *testing.T) {
	f := train(t, Input{Pages: simulatedPages(2 * neighbourCount)})
	neighbours := f.Texts.Neighbours(f.index.ID("/travel/0"))
	far := func(id site.PageID) bool {
		return !slices.ContainsFunc(neighbours, func(n site.ScoredPage) bool { return n.Page == id })
	}
	got := f.recommended("/travel/0", Request{Allow: far})
	if expectSubjects(t, "filtered", got, "travel"); len(got) != 4 {
		t.Errorf("got %q", got)
	}
}

func TestInterestsComeFromAnswersAndFromReading(t *testing.T) {
	f := train(t, Input{Pages: declaring(simulatedPages(6))})
	answers, trail := site.Interests{"travel ": 1, "no such category": 1}, trailOf(f.index, "/insurance/0", "/insurance/1")
	expectSubjects(t, "nothing known", f.recommended("/unknown", Request{}))
	expectSubjects(t, "answers", f.recommended("/unknown", Request{Interests: answers}), "travel")
	expectSubjects(t, "reading", f.recommended("/unknown", Request{Trail: trail}), "insurance")
	expectSubjects(t, "both", f.recommended("/unknown", Request{Interests: answers, Trail: trail, Limit: 10}), "insurance", "travel")
}

func TestADirectoryShowsAnInterestOnlyUntilAnArticleIsChosen(t *testing.T) {
	pages := simulatedPages(6)
	travel := slices.IndexFunc(pages, func(p site.Page) bool { return p.URL == "/travel/0" })
	f := train(t, Input{Pages: append(pages, site.Page{URL: "/", Title: "Home", Text: pages[travel].Text})})
	expectSubjects(t, "before", f.recommended("/unknown", Request{Trail: trailOf(f.index, "/")}), "travel")
	expectSubjects(t, "on the article", f.recommended("/savings/0", Request{Trail: trailOf(f.index, "/", "/savings/0")}), "savings")
	expectSubjects(t, "after it", f.recommended("/unknown", Request{Trail: trailOf(f.index, "/", "/savings/0")}), "savings")
}

func TestInterestsAreBorrowedFromTheCluster(t *testing.T) {
	var users []site.User
	for i := range 40 {
		tastes := []site.Interests{{"Savings": 1, "Travel": 0.8}, {"Mortgages": 1, "Insurance": 0.8}}
		users = append(users, site.User{ID: fmt.Sprint(i), Interests: tastes[i%2]})
	}
	pages := declaring(simulatedPages(5))
	f := train(t, Input{Pages: pages, Users: users})

	// The damping factor is 1/√1.64, the cosine between (1, 0) and (1, 0.8).
	travel, _ := f.Categories.Named("Travel")
	if refined, _ := f.Formula.refinedAnswers(site.Interests{"Savings": 1}); !near(float32(refined[travel]), 0.8/math.Sqrt(1.64)) {
		t.Errorf("refined to %v", refined)
	}
	saver := Request{Page: site.NoPage, Interests: site.Interests{"Savings": 1}, Limit: 10}
	for _, match := range f.Formula.Recommend(saver) {
		subject := subjectOf(f.index.Address(match.Page))
		if nameKey(f.Categories.List()[match.Category].Name) != subject || match.Borrowed != (subject == "travel") {
			t.Errorf("%+v does not explain a page on %s", match, subject)
		}
	}
	expectSubjects(t, "a saver", f.recommended("", saver), "savings", "travel")
	expectSubjects(t, "a saver who said no to travel", f.recommended("", Request{Interests: site.Interests{"Savings": 1, "Travel": 0}, Limit: 10}), "savings")
	expectSubjects(t, "one other user's answers", train(t, Input{Pages: pages, Users: users[:1]}).recommended("", saver), "savings")
}

func TestTuningFollowsTheTraffic(t *testing.T) {
	pages := simulatedPages(5)
	// Each visitor reads a page of one subject, then of another, then more of one of the two.
	tuned := func(backToFirst bool) Tuning {
		var visits [][]string
		for i := range 2 * minTrials {
			first, second := subjects[i%4][0], subjects[(i+1)%4][0]
			third := second
			if backToFirst {
				third = first
			}
			visits = append(visits, []string{fmt.Sprintf("/%s/%d", first, i%5), fmt.Sprintf("/%s/%d", second, i%5), fmt.Sprintf("/%s/%d", third, (i+1+i%3)%5)})
		}
		return train(t, Input{Pages: pages}, visits...).Formula.Tuning
	}
	if got := train(t, Input{Pages: pages}).Formula.Tuning; got != (Tuning{0.5, 0.05, 0}) {
		t.Errorf("without traffic: %+v", got)
	}
	if got := tuned(false); got.PageWeight <= 0.5 || got.Clicks != 2*minTrials {
		t.Errorf("where people follow the page: %+v", got)
	}
	if got := tuned(true); got.PageWeight >= 0.5 || got.Threshold <= defaultThreshold {
		t.Errorf("where people follow their interests: %+v", got)
	}
}
