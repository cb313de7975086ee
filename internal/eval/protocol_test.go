package eval

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/site"
)

const start = site.Dawn + 10_000*site.Day

func view(at site.Time, visitor, page string) site.Event {
	return site.Event{Time: start + at, Source: site.FromTable, Person: site.Person{Visitor: visitor}, Page: page}
}

// walks simulates people who each view the pages that path gives, one person after another.
func walks(people int, path func(person int) []int) *Dataset {
	d := &Dataset{Settings: site.DefaultSettings()}
	for person := range people {
		for step, page := range path(person) {
			d.Events = append(d.Events, view(site.Time(person)*10*site.Minute+site.Time(step)*site.Second, fmt.Sprint("v", person), fmt.Sprint("/p", page)))
		}
	}
	return d
}

// scores holds a protocol's results by table, method and measure, as in "next/Usher/hit@1".
type scores map[string]float64

func score(t *testing.T, protocol string, d *Dataset) scores {
	t.Helper()
	p, err := ProtocolNamed(protocol)
	if err != nil {
		t.Fatal(err)
	}
	d.Prepare()
	tables, err := p.Score(t.Context(), d, true)
	if err != nil {
		t.Fatal(err)
	}
	s := scores{}
	for _, table := range tables {
		s[table.Name] = float64(table.Queries)
		for _, row := range table.Rows {
			for measure, value := range row.Scores {
				s[table.Name+"/"+row.Method+"/"+measure] = value
			}
		}
	}
	return s
}

func (s scores) want(t *testing.T, key string, low, high float64) {
	t.Helper()
	if got, ok := s[key]; !ok || got < low-1e-6 || got > high+1e-6 {
		t.Errorf("%s is %v (%t), want %v to %v", key, got, ok, low, high)
	}
}

func ring(person int) []int {
	first := person * 7
	return []int{first % 40, (first + 1) % 40, (first + 2) % 40, (first + 3) % 40}
}

func TestReplayFindsAPlantedPath(t *testing.T) {
	s := score(t, "replay", walks(200, ring))
	s.want(t, "next", 120, 120) // three clicks each of the last 40 people
	for _, method := range []string{"Usher", "Markov chain", "sequential rules"} {
		s.want(t, "next/"+method+"/hit@1", 1, 1)
		s.want(t, "next/"+method+"/coverage", 1, 1)
	}
	s.want(t, "next/session kNN, narrow/hit@3", 1, 1)
	s.want(t, "next/popularity/hit@1", 0, 0.1)
	s.want(t, "next/Usher/calibration", 0, 0.3)
	s.want(t, "recommendations/sequential rules/ndcg@10", 1, 1)
	if _, ok := s["next/Markov chain/calibration"]; ok {
		t.Error("a baseline that states no chance has a calibration error")
	}
}

func TestTrainingKeepsToTheBoundAndMayEndWithAnUpdate(t *testing.T) {
	d := walks(600, func(person int) []int { return []int{person % 10, 10 + person%10, 20 + person/590} })
	d.Prepare()
	d.Updated = true
	if _, err := d.train(t.Context(), d.Events, formHistories{}); !errors.Is(err, site.ErrInvalid) {
		t.Errorf("an update of a small site gave %v", err)
	}
	d.Bound = 1000
	m, err := d.train(t.Context(), d.Events, formHistories{})
	if err != nil {
		t.Fatal(err)
	}
	if m.Traffic.PatternsSince == 0 || m.People != 600 || m.Live.Catalogue.ID("/p21") == site.NoPage {
		t.Errorf("it has %d people and all events since %v, or lacks the last page", m.People, m.Traffic.PatternsSince)
	}
}

func TestARankerThatNeverSawAMoveInTimeIsNotUsed(t *testing.T) {
	d := &Dataset{Settings: site.DefaultSettings()}
	for person := range 600 { // all follow one mail at the same moment
		who := fmt.Sprint("v", person)
		d.Events = append(d.Events, view(0, who, "/offer"), view(site.Minute, who, fmt.Sprint("/p", person%5)))
	}
	d.Prepare()
	m, err := d.train(t.Context(), d.Events, formHistories{})
	if err != nil {
		t.Fatal(err)
	}
	if m.Navigation.Net == nil || m.Methods.Next == navigation.Ranker {
		t.Errorf("next pages go by the %v", m.Methods.Next)
	}
}

func TestReplayLearnsAsItGoes(t *testing.T) {
	s := score(t, "replay", walks(200, func(person int) []int {
		if person < 160 {
			return []int{0, 1}
		}
		return []int{2, 3} // nothing that training saw
	}))
	s.want(t, "next/Usher/hit@1", 0.8, 39.0/40)
	s.want(t, "next/Markov chain/hit@1", 39.0/40, 39.0/40)
}

func TestNoProtocolGivesTheAnswerAway(t *testing.T) {
	for _, protocol := range []string{"replay", "leave-one-out"} {
		random := rand.New(rand.NewPCG(1, 2))
		s := score(t, protocol, walks(300, func(int) []int { return random.Perm(100)[:4] }))
		for key := range s {
			if strings.Contains(key, "@") {
				s.want(t, key, 0, 0.2) // chance gives 0.1 at most
			}
		}
	}
}

func TestLeaveOneOutLearnsNothingFromTheLastTwoViews(t *testing.T) {
	s := score(t, "leave-one-out", walks(200, ring))
	s.want(t, "next", 200, 200)
	s.want(t, "next/Usher/ndcg@10", 0.95, 1)
	s.want(t, "recommendations/Markov chain/ndcg@10", 1, 1)

	s = score(t, "leave-one-out", walks(200, func(person int) []int { return append(ring(person), 100, 101) }))
	for key := range s {
		if strings.Contains(key, "@") {
			s.want(t, key, 0, 0)
		}
	}
}

func TestALogScoresTheSameWhateverItsIDsAndRobots(t *testing.T) {
	asLog := func(salt string) *Dataset {
		random := rand.New(rand.NewPCG(1, 2))
		d := walks(100, func(int) []int { return random.Perm(15)[:4] })
		for i := range d.Events {
			d.Events[i].Source, d.Events[i].Visitor = site.FromLog, site.LogVisitorPrefix+salt+d.Events[i].Visitor
		}
		return d
	}
	withRobot := asLog("b")
	for i := range 50 {
		e := view(site.Day+site.Time(i)*site.Second, site.LogVisitorPrefix+"robot", fmt.Sprint("/p", i%15))
		e.Source = site.FromLog
		withRobot.Events = append(withRobot.Events, e)
	}
	if a, b := score(t, "replay", asLog("a")), score(t, "replay", withRobot); !reflect.DeepEqual(a, b) {
		t.Errorf("got\n%v and\n%v", a, b)
	}
}

func TestSequels(t *testing.T) {
	events := []site.Event{
		view(0, "ann", "/a"), // for training
		view(1, "ann", "/b"), view(2, "ann", "/b"), view(3, "bob", "/c"), view(4, "ann", "/a"), view(5, "ann", "/c"),
		view(site.Hour, "ann", "/d"),
	}
	const a, c, d = 0, 2, 3
	type pages = []site.PageID
	want := []sequel{{pages{a}, pages{c, d}}, {}, {}, {pages{c}, pages{c, d}}, {nil, pages{d}}, {}}
	if got := sequels(events, 1, site.NewPageIndex("/a", "/b", "/c", "/d")); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExposure(t *testing.T) {
	list := func(a, b site.PageID) result { return result{next: []site.ScoredPage{{Page: a}, {Page: b}}} }
	catalogue := pageSet{10, func(page site.PageID) bool { return page < 10 }}
	got := catalogue.exposure([]result{list(0, 1), list(1, 2), list(50, 1), {}}, nextOf)
	if want := (Exposure{Coverage: 0.3, TopShare: 0.75}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFormsWithPlantedPayees(t *testing.T) {
	d := &Dataset{Settings: site.DefaultSettings(), Fields: []string{"payee", "account", "branch"}}
	for i := range 150 { // each user pays three payees in turn, always at one branch
		user, payee := fmt.Sprint("u", i%5), i/5%3
		d.Entries = append(d.Entries, site.Event{
			Time: start + site.Time(i)*site.Hour, Type: site.Form, Person: site.Person{User: user}, Name: "pay",
			Values: site.Values{"payee": fmt.Sprint("payee ", payee), "account": fmt.Sprint(user, "-", payee), "branch": "of " + user},
		})
	}
	s := score(t, "forms", d)
	for key, want := range map[string]float64{
		"blank": 30, "blank/last value/right": 1.0 / 3, "blank/last value/wrong": 2.0 / 3, "blank/last value/net": -1,
		"blank/Apriori/right": 1.0 / 3, "blank/Apriori/wrong": 0,
		"started/last value/net": 1, "started/Apriori/net": 1, "started/Usher/net": 1,
	} {
		s.want(t, key, want, want)
	}
	s.want(t, "blank/Usher/net", 1.0/3, 1)
}

func TestTooLittleDataIsAnError(t *testing.T) {
	for _, p := range protocols {
		for people := range 2 {
			if _, err := p.Score(t.Context(), walks(people, func(int) []int { return []int{1} }), true); err == nil || !strings.Contains(err.Error(), "too little data") {
				t.Errorf("%s on %d views gives %v", p.Name, people, err)
			}
		}
	}
}

func TestOrdersFindPlantedPairs(t *testing.T) {
	d := &Dataset{Settings: site.DefaultSettings()}
	for order := range 100 {
		for _, kind := range []string{"/stove", "/gas"} {
			line := view(site.Time(order)*site.Hour, fmt.Sprint("v", order), fmt.Sprint(kind, order%10))
			line.Type, line.Feedback = site.Purchase, site.Feedback{Order: fmt.Sprint(order), Quantity: 1}
			d.Events = append(d.Events, line)
		}
	}
	if usual := d.UsualProtocols(); len(usual) != 1 || usual[0].Name != "orders" {
		t.Errorf("the usual protocols are %v", usual)
	}
	s := score(t, "orders", d)
	s.want(t, "together", 20, 20)
	s.want(t, "together/together/ndcg@10", 1, 1)
	s.want(t, "together/popular/ndcg@10", 0, 0.5)
	s.want(t, "for_you/for_you/ndcg@10", 0, 0.7) // or the order was seen before it was asked about
}
