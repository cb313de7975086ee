package segments_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/segments/simulate"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

func TestReadingAloneFindsThePlantedClasses(t *testing.T) {
	t.Parallel()
	in := visitorsOnly(1400)
	m, truth := train(t, in), make([]int, 1400)
	for i := range truth {
		truth[i] = i % simulate.Classes
	}
	if right := simulate.Right(truth, ofVisitors(m, in)); len(m.Segments) != simulate.Classes || right < 0.85 || len(m.Users) > 0 {
		t.Fatalf("%d segments, %.3f right, %d entries", len(m.Segments), right, len(m.Users))
	}
	for _, s := range m.Segments {
		class := s.Categories[0] / 2
		if a, b := in.Topics.Names[2*class], in.Topics.Names[2*class+1]; s.Name != a+" and "+b && s.Name != b+" and "+a || int(s.Pages[0])/20 != class {
			t.Errorf("class %d is named %q, with the pages %v", class, s.Name, s.Pages)
		}
	}
}

func TestRegistrationsThatSayNothingGiveWayToReading(t *testing.T) {
	t.Parallel()
	a, rng := small(700, 4), rand.New(rand.NewPCG(1, 1))
	a.Settings = site.DefaultSettings().Segments
	for i := range a.Users {
		a.Users[i].Attributes = site.Attributes{"age": fmt.Sprint(18 + rng.IntN(60)), "sex": []string{"F", "M"}[rng.IntN(2)]}
	}
	m := train(t, a.Input)
	if _, current := a.Placed(m); m.Report.Basis != segments.OnReading || simulate.Right(a.Truth, current) < 0.8 {
		t.Errorf("%d segments, based on %s, are %.3f right", len(m.Segments), m.Report.Basis, simulate.Right(a.Truth, current))
	}
	if got := m.OfUser(site.User{ID: "new", Attributes: a.Users[0].Attributes}); got != segments.None {
		t.Errorf("a registration alone gives the segment %d", got)
	}
}

// shop has twenty pages of each kind, which are titled as name says, and no categories.
func shop(kinds int, name func(kind, n int) string) segments.Input {
	pages := site.NewPageIndex()
	for page := range 20 * kinds {
		pages.Add(fmt.Sprint("/p/", 70000+page))
	}
	return segments.Input{
		Settings: site.DefaultSettings().Segments, History: &session.History{Pages: pages},
		Wording: func(page site.PageID) content.Wording {
			return content.WordingOf(pages.Address(page), &catalogue.Page{Title: name(int(page)/20, int(page)%20)})
		},
	}
}

// addReaders adds visitors who view six pages of the kind that pick gives, at the time that it gives.
func addReaders(in segments.Input, people int, pick func(person int, rng *rand.Rand) (kind int, at site.Time)) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range people {
		p := session.Person{Key: site.Person{Visitor: fmt.Sprint(i)}.Key()}
		for range 6 {
			kind, at := pick(i, rng)
			p.Trail = p.Trail.Extend(at, site.PageID(20*kind+rng.IntN(20)), site.NoPage)
		}
		in.History.People = append(in.History.People, p)
	}
}

func untitled(int, int) string { return "" }

func TestASiteWithNoRealGroupsIsToldSo(t *testing.T) {
	t.Parallel()
	for name, pick := range map[string]func(int, *rand.Rand) (int, site.Time){
		"everyone reads anything":       func(_ int, rng *rand.Rand) (int, site.Time) { return rng.IntN(3), 0 },
		"everyone reads a week's pages": func(i int, _ *rand.Rand) (int, site.Time) { return i % 3, site.Time(i%3) * 7 * site.Day },
	} {
		in := shop(3, untitled)
		addReaders(in, 1200, pick)
		if m := train(t, in); len(m.Segments) > 0 || !strings.Contains(m.Report.Verdict, "no real groups") {
			t.Errorf("%s: %d segments. %s", name, len(m.Segments), m.Report.Verdict)
		}
	}
}

func TestPeopleWithTooLittleHistoryHaveNoSegment(t *testing.T) {
	t.Parallel()
	in := shop(2, untitled)
	addReaders(in, 300, func(i int, _ *rand.Rand) (int, site.Time) { return i % 2, 0 })
	for i := range 700 {
		in.History.People = append(in.History.People, session.Person{Key: site.Person{Visitor: fmt.Sprint("once", i)}.Key(), Trail: site.Trail{{Page: 0, From: site.NoPage}}})
	}
	m := train(t, in)
	if u := m.Report.Unplaced; len(m.Segments) != 2 || m.Segments[0].Size != 150 || u[0].Why != "Left after one page" || u[0].Size != 700 || u[0].Share != 0.7 {
		t.Fatalf("%d segments, and unplaced %+v", len(m.Segments), u)
	}
	for _, trail := range []site.Trail{nil, {{Page: 0}}, {{Page: 0}, {Page: 0}}, {{Page: site.NoPage}, {Page: 1e6}}} {
		if got := m.Of(site.User{}, trail, in.Topics); got != segments.None {
			t.Errorf("the trail %v has the segment %d", trail, got)
		}
	}
	// Only the owner is told an address.
	if s := m.Segments[0]; !strings.HasPrefix(s.Name, "Readers of /p/") || s.PublicName != "Segment "+s.ID {
		t.Errorf("the names are %q and %q", s.Name, s.PublicName)
	}
}

func TestPurchasesGiveSegmentsWithWholePhrasesAndTheirMoney(t *testing.T) {
	t.Parallel()
	in := shop(2, func(kind, n int) string {
		return []string{"Red", "Blue", "Green", "Plain"}[n%4] + []string{" hot water bottle", " cake stand"}[kind]
	})
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 300 {
		p, kind := session.Person{Key: site.Person{User: fmt.Sprint(i)}.Key()}, min(i%3, 1)
		for _, n := range rng.Perm(20)[:5] {
			p.Feedback = append(p.Feedback, site.Interaction{Type: site.Purchase, Page: site.PageID(20*kind + n), Quantity: 1, Value: 10})
		}
		if kind == 0 {
			p.Feedback = append(p.Feedback, site.Interaction{Type: site.Purchase, Page: 25, Quantity: -1, Value: -4})
			p.Actions = slices.Repeat([]session.Action{{Type: site.Goal, Name: "club", Page: site.NoPage, Value: 1}}, 2)
		}
		in.History.People = append(in.History.People, p)
	}
	m := train(t, in)
	var got []string
	for _, s := range m.Segments {
		got = append(got, fmt.Sprint(s.Name, ": ", s.Buyers, s.Revenue, s.Goals))
	}
	if want := []string{"Cake stand: 200 10000 []", "Hot water bottle: 100 4600 [{club 100 200}]"}; !slices.Equal(got, want) || m.OfUser(site.User{ID: "0"}) != 1 {
		t.Errorf("got %q, want %q", got, want)
	}
}

func names(m *segments.Model) (all []string) {
	for _, s := range m.Segments {
		all = append(all, s.Name)
	}
	slices.Sort(all)
	return all
}

func TestAWordOfSomeTitlesIsNamedByItsUsualPhrase(t *testing.T) {
	t.Parallel()
	in := shop(2, func(kind, n int) string {
		titles := [][]string{
			{"Red t-light holder", "Blue t-light holder", "Old t-light holder", "Holder for pens", "Card holder"},
			{"Teacup and saucer, pink", "Teacup and saucer, green", "2 teacup and saucer sets", "Giant teacup", "Teacup tray"},
		}[kind]
		if n < len(titles) {
			return titles[n]
		}
		return ""
	})
	addReaders(in, 300, func(i int, _ *rand.Rand) (int, site.Time) { return i % 2, 0 })
	if got := names(train(t, in)); len(got) != 2 || !strings.HasPrefix(got[0], "T-light holder") || got[1] != "Teacup and saucer" {
		t.Errorf("got %q", got)
	}
}

func TestAnAbbreviationInAnAddressIsNamedAsAPageOrASection(t *testing.T) {
	t.Parallel()
	pages := site.NewPageIndex()
	for page := range 40 {
		pages.Add(fmt.Sprint([]string{"/crm/", "/p/"}[page/20], 70000+page))
	}
	in := segments.Input{Settings: site.DefaultSettings().Segments, History: &session.History{Pages: pages}}
	in.Wording = func(page site.PageID) content.Wording {
		return content.WordingOf(pages.Address(page), &catalogue.Page{})
	}
	addReaders(in, 300, func(i int, _ *rand.Rand) (int, site.Time) { return i % 2, 0 })
	pages.Add("/nfl.html")
	for i := 1; i < 300; i += 2 {
		p := &in.History.People[i]
		p.Trail = slices.Insert(p.Trail, 0, site.Step{Page: 40, From: site.NoPage})
	}
	if got, want := names(train(t, in)), []string{"CRM section", "NFL page arrivals"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheVerdictSaysWhetherSegmentsOutlastAVisit(t *testing.T) {
	t.Parallel()
	for says, comesBackFor := range map[string]func(person int) int{
		"200 people who came back, it predicted their": func(i int) int { return i % 2 },
		"only within a visit":                          func(i int) int { return i / 6 % 2 },
	} {
		in := shop(2, untitled)
		addReaders(in, 600, func(i int, _ *rand.Rand) (int, site.Time) { return i % 2, 0 })
		for i := 0; i < 600; i += 3 {
			p, page := &in.History.People[i], site.PageID(20*comesBackFor(i))
			for slices.ContainsFunc(p.Trail, func(s site.Step) bool { return s.Page == page }) {
				page++
			}
			p.Trail = p.Trail.Extend(site.SessionGap, page, site.NoPage)
		}
		if m := train(t, in); len(m.Segments) != 2 || !strings.Contains(m.Report.Verdict, says) {
			t.Errorf("%d segments. %s", len(m.Segments), m.Report.Verdict)
		}
	}
}
