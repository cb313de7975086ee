package segments_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/segments/simulate"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
)

func TestRoundsFollowEventTime(t *testing.T) {
	t.Parallel()
	ends := func(m *segments.Model) (days []int) {
		for _, round := range m.Report.Rounds {
			days = append(days, int((round.End-simulate.Start)/site.Day))
		}
		return days
	}
	// during keeps only the events of the days that it is told to.
	during := func(keep func(day site.Time) bool) segments.Input {
		in := small(300, 5).Input
		in.History.End = 0
		for i := range in.History.People {
			p := &in.History.People[i]
			p.Actions = nil
			p.Trail = slices.DeleteFunc(p.Trail, func(s site.Step) bool { return !keep((s.Time - simulate.Start) / site.Day) })
			for _, step := range p.Trail {
				in.History.End = max(in.History.End, step.Time)
			}
		}
		return in
	}
	check := func(what string, in segments.Input, want ...int) *segments.Model {
		m := train(t, in)
		if got := ends(m); !slices.Equal(got, want) {
			t.Errorf("%s: rounds on the days %v, want %v", what, got, want)
		}
		return m
	}
	check("a quiet period", during(func(day site.Time) bool { return day/10 != 1 }), 10, 30, 40)
	check("within the first period", during(func(day site.Time) bool { return day < 5 }))

	early := during(func(day site.Time) bool { return day < 15 })
	early.RoundNow = true
	early.Lineage = check("on demand", early, 10, 14).Lineage
	check("on demand again", early, 10, 14)
	early.RoundNow = false
	check("the training after", early, 10, 14)

	later := during(func(day site.Time) bool { return day >= 3 && day < 25 })
	later.History.Start, later.Lineage = simulate.Start+3*site.Day, early.Lineage
	check("after more events, and the expiry of the first", later, 10, 14, 20)

	year := small(150, 37).Input
	if n := len(train(t, year).Report.Rounds); n != 37 {
		t.Errorf("370 days gave %d rounds", n)
	}
}

func TestTransitionsLeadFromTheSizesBeforeToThoseAfter(t *testing.T) {
	t.Parallel()
	r := train(t, small(400, 3).Input).Report
	var sizes []int
	for _, class := range r.Classes {
		sizes = append(sizes, class.Before)
	}
	for _, round := range r.Rounds {
		next, stayed := make([]int, len(sizes)), 0
		for from, row := range round.Moves {
			for to, n := range row {
				next[to] += n
				if want := float64(n) / float64(sizes[from]); round.Transitions[from][to] != want {
					t.Fatalf("%d of %d is given as %v", n, sizes[from], round.Transitions[from][to])
				}
			}
			stayed += row[from]
		}
		if sizes = next; round.Moved != float64(400-stayed)/400 {
			t.Errorf("%d of 400 stayed, and %v moved", stayed, round.Moved)
		}
	}
	for i, class := range r.Classes {
		if class.After != sizes[i] {
			t.Errorf("%+v, where the rounds lead to %d", class, sizes[i])
		}
	}
}

func TestTheOwnersChoicesHold(t *testing.T) {
	t.Parallel()
	a := small(400, 3)
	s := &a.Settings
	s.Method, s.MinClasses, s.MaxClasses, s.Rule = site.AutoClass, 3, 3, site.Published
	s.Attributes, s.FilledShare = []string{"age", "place"}, true
	m := train(t, a.Input)
	var used []string
	for _, f := range m.Report.Attributes {
		if f.Used {
			used = append(used, f.Name)
		}
	}
	if r := m.Report; r.Method != site.AutoClass || len(m.Segments) != 3 || r.Rule != site.Published ||
		!slices.Equal(used, []string{"age", "place", "share filled in"}) {
		t.Errorf("got %d segments by %s and %s, from %q", len(m.Segments), r.Method, r.Rule, used)
	}
}

func TestTheBetterPredictorIsChosen(t *testing.T) {
	t.Parallel()
	r := train(t, small(600, 4).Input).Report
	if bayesian, published := r.Trials[0], r.Trials[len(r.Trials)-1]; !bayesian.Chosen || r.Rule != site.Bayesian || !(published.Gain.Nats < bayesian.Gain.Nats) {
		t.Errorf("%s is chosen from %+v", r.Rule, r.Trials)
	}
	// Everyone's true class shows in each later period. In the first, half of the
	// users read on for a while in one other class's pages, which sways a rule
	// that takes each request as fresh evidence.
	o := simulate.Paper(1)
	o.Users, o.Misleading, o.Periods = 600, 0, 2
	a := simulate.New(o)
	a.Settings = small(0, 0).Settings
	a.Settings.InitialWeight = 3
	for i := range a.History.People {
		if p := &a.History.People[i]; i%2 == 0 {
			p.Trail = append(slices.Repeat(site.Trail{{Time: simulate.Start, Page: site.PageID(i % 7 * 20)}}, 30), p.Trail...)
		}
	}
	if r := train(t, a.Input).Report; r.Trials[0].Chosen {
		t.Errorf("%s is chosen from %+v", r.Rule, r.Trials)
	}
}

func TestNewAndEditedRegistrationsAreClassifiedAtOnce(t *testing.T) {
	t.Parallel()
	a := small(400, 3)
	m := train(t, a.Input)
	initial, current := a.Placed(m)
	start := func(user int) int { return m.Initial[initial[user]].Segment }
	moved := 0
	for start(moved) == current[moved] {
		moved++
	}
	other := 0
	for start(other) == start(moved) || start(other) == current[moved] {
		other++
	}
	for name, c := range map[string]struct {
		user site.User
		want int
	}{
		"new":           {site.User{ID: "new", Attributes: a.Users[moved].Attributes}, start(moved)},
		"edited":        {site.User{ID: a.Users[moved].ID, Attributes: a.Users[other].Attributes}, start(other)},
		"by id alone":   {site.User{ID: a.Users[moved].ID}, current[moved]},
		"nothing known": {site.User{ID: "new", Attributes: site.Attributes{"age": "NaN", "shoes": "9"}}, segments.None},
	} {
		if got := m.OfUser(c.user); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestVisitorsGetTheSegmentThatReadsLikeThem(t *testing.T) {
	t.Parallel()
	a, strangers := small(700, 3), visitors(700)
	a.History.People = append(a.History.People, strangers...)
	m := train(t, a.Input)
	ids, right := idsOfClasses(a, m), 0
	for i, p := range strangers {
		if idOf(m, m.Of(site.User{}, p.Trail, a.Topics)) == ids[i%simulate.Classes] {
			right++
		}
	}
	if right < 560 || m.Report.Basis != segments.OnRegistration {
		t.Errorf("segments based on %s place %d of 700 visitors rightly", m.Report.Basis, right)
	}
	if len(m.Users) != len(a.Users) {
		t.Errorf("the model has %d entries for %d users", len(m.Users), len(a.Users))
	}
}

func TestDescriptionsHoldNothingPrivate(t *testing.T) {
	t.Parallel()
	pages := site.NewPageIndex("/news", "/admin/users", "/only-mine")
	in := segments.Input{
		Settings: site.DefaultSettings().Segments, History: &session.History{Pages: pages},
		Topics: segments.Topics{
			Names:  []string{"News", "staff@example.com", "Secret plans"},
			OfPage: func(page site.PageID) []int { return []int{int(page)} },
		},
	}
	in.Wording = func(page site.PageID) content.Wording { return content.Wording{Address: pages.Address(page)} }
	in.Settings.Attributes = []string{"plan", "manager", "last_name", "club"}
	for i := range 20 {
		u := site.User{ID: fmt.Sprint("secret-id-", i), Attributes: site.Attributes{
			"plan": []string{"gold", "basic"}[i%2], "manager": []string{"ann@example.com", "bob@example.com"}[i%2],
			"last_name": []string{"Secretson", "Secretova"}[i%2], "club": "chess",
		}}
		p := session.Person{Key: site.Person{User: u.ID}.Key(), Trail: site.Trail{{Page: 0}}}
		if i%2 == 0 {
			p.Trail = append(p.Trail, site.Step{Page: 1})
		}
		if i%2 == 0 && i < 8 {
			u.Attributes["club"], p.Trail = "Secret society", append(p.Trail, site.Step{Page: 2})
		}
		in.Users, in.History.People = append(in.Users, u), append(in.History.People, p)
	}
	m := train(t, in)
	text := fmt.Sprint(m.Segments)
	if strings.Contains(text, "Secret") || strings.Contains(text, "@") || !strings.Contains(text, "plan is gold") {
		t.Errorf("got %s", text)
	}
	for _, s := range m.Segments {
		if slices.Contains(s.Pages, 1) || slices.Contains(s.Pages, 2) {
			t.Errorf("%s has the typical pages %v", s.ID, s.Pages)
		}
	}
	if data := encode(t, m); bytes.Contains(data, []byte("secret-id")) || bytes.Contains(data, []byte("society")) {
		t.Error("the model holds an id or a rare value")
	}
}

func TestRegistrationsThatAreNoiseGiveNoSegments(t *testing.T) {
	t.Parallel()
	in, random := segments.Input{Settings: site.DefaultSettings().Segments}, rand.New(rand.NewPCG(1, 1))
	for i := range 300 {
		in.Users = append(in.Users, site.User{ID: fmt.Sprint(i), Attributes: site.Attributes{
			"age": fmt.Sprint(18 + random.IntN(60)), "sex": []string{"F", "M"}[random.IntN(2)],
		}})
	}
	fixed := in
	fixed.Settings.MinClasses, fixed.Settings.MaxClasses = 9, 9
	many := train(t, fixed)
	in.Lineage = many.Lineage
	if m := train(t, in); len(many.Segments) < 7 || len(m.Segments) != 0 || !strings.Contains(m.Report.Verdict, "no real groups") {
		t.Errorf("%d segments when asked for 9, and then %d, with %q", len(many.Segments), len(m.Segments), m.Report.Verdict)
	}
	if train(t, small(300, 0).Input).Report.Formless {
		t.Error("planted classes are taken for noise")
	}
}

func TestOddRegistrationsGiveAResultOrACause(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		users      int
		attributes func(i int) site.Attributes
		segments   int
		says       string
	}{
		"nobody":    {0, nil, 0, "no users or visitors"},
		"one user":  {1, func(int) site.Attributes { return site.Attributes{"age": "30"} }, 0, "the site has 1"},
		"identical": {50, func(int) site.Attributes { return site.Attributes{"age": "30", "job": "cook"} }, 0, `"age" was left out (the same for all users, or nearly all), and so was "job"`},
		"all empty": {50, func(int) site.Attributes { return site.Attributes{"age": " "} }, 0, `"age" was left out (empty`},
		"only names": {50, func(i int) site.Attributes {
			return site.Attributes{"name": fmt.Sprint("Ann ", i)}
		}, 0, `"name" was left out (an identifier`},
		"mixed and empty": {60, func(i int) site.Attributes {
			return site.Attributes{"age": []string{"20", "21", "20", "21", "20", "60", "61", "60", "61", "old", "", "60"}[i%12], "job": []string{"cook", "judge"}[i%12/6]}
		}, 2, "5 of 55 values are not a number"},
	} {
		in := segments.Input{Settings: site.DefaultSettings().Segments}
		in.Settings.MaxClasses = 3
		for i := range c.users {
			in.Users = append(in.Users, site.User{ID: fmt.Sprint(i), Attributes: c.attributes(i)})
		}
		if m := train(t, in); len(m.Segments) != c.segments || !strings.Contains(fmt.Sprint(m.Report), c.says) {
			t.Errorf("%s: %d segments, and %+v", name, len(m.Segments), m.Report)
		}
	}
}

func TestAnyInputGivesASoundModel(t *testing.T) {
	t.Parallel()
	cells := []string{"", "0", "1", "2.5", "-7", "1e14", "1e308", "5e-324", "NaN", "Inf", "2020-02-29", "0001-01-01", "9999-12-31", "a", "B", "x@y.z"}
	property.Check(t, func(t *rapid.T) {
		a := small(rapid.IntRange(0, 40).Draw(t, "users"), rapid.IntRange(0, 2).Draw(t, "periods"))
		for _, column := range []string{"a", "b"} {
			pool := rapid.SliceOfN(rapid.SampledFrom(cells), 1, 4).Draw(t, "pool")
			for _, u := range a.Users {
				u.Attributes[column] = rapid.SampledFrom(pool).Draw(t, "cell")
			}
		}
		s := &a.Settings
		s.Attributes = rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "age", "none"}), 1, 3).Draw(t, "attributes")
		s.Method = rapid.SampledFrom([]string{site.AutoClass, site.RPCL}).Draw(t, "method")
		s.Rule = rapid.SampledFrom([]string{site.Auto, site.Published}).Draw(t, "rule")
		s.MinClasses = rapid.IntRange(1, 3).Draw(t, "min")
		s.MaxClasses = rapid.IntRange(s.MinClasses, 3).Draw(t, "max")
		s.InitialWeight = rapid.SampledFrom([]float64{0, 1, 100}).Draw(t, "weight")
		s.FilledShare, a.RoundNow = rapid.Bool().Draw(t, "filled"), rapid.Bool().Draw(t, "now")
		a.Lineage = train(t, a.Input).Lineage
		m := train(t, a.Input)
		for _, u := range a.Users {
			if initial, current := m.InitialOf(u.Attributes), m.OfUser(u); initial >= len(m.Initial) || current >= len(m.Segments) {
				t.Fatalf("%v is in segment %d or %d of %d", u, initial, current, len(m.Segments))
			}
		}
	})
}

func TestSameInputSameModelOnAnyNumberOfCores(t *testing.T) {
	a := small(300, 2)
	a.Settings.Method = site.Auto
	want := encode(t, train(t, a.Input))
	slices.Reverse(a.Users)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if !bytes.Equal(encode(t, train(t, a.Input)), want) {
		t.Error("the models differ")
	}
}

func TestAStoredModelAnswersTheSame(t *testing.T) {
	t.Parallel()
	for _, method := range []string{site.AutoClass, site.RPCL} {
		a := small(300, 2)
		a.Settings.Method = method
		m, read := train(t, a.Input), &segments.Model{}
		if err := gob.NewDecoder(bytes.NewReader(encode(t, m))).Decode(read); err != nil {
			t.Fatal(err)
		}
		_, want := a.Placed(m)
		if _, got := a.Placed(read); !slices.Equal(got, want) || !slices.Equal(ofVisitors(read, a.Input), ofVisitors(m, a.Input)) {
			t.Errorf("%s: the stored model places people otherwise", method)
		}
	}
}

func TestTheZeroModelKnowsNobody(t *testing.T) {
	var m segments.Model
	if got := m.Of(site.User{ID: "u", Attributes: site.Attributes{"age": "3"}}, site.Trail{{Page: 1}, {Page: 2}}, segments.Topics{}); got != segments.None {
		t.Errorf("got %v", got)
	}
}

func TestTrainingStopsWhenCancelled(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := segments.Train(ctx, small(100, 1).Input); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
