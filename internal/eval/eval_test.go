package eval

import (
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/model"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/model/navigation/navigationtest"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

func train(t *testing.T, w *navigationtest.World, h *session.History, change func(*site.Settings)) (*model.Model, Evaluation) {
	t.Helper()
	in := model.Input{Settings: site.DefaultSettings(), Pages: w.Pages(), History: h, ScanForms: func(func([]site.Event) error) error { return nil }}
	if change != nil {
		change(&in.Settings)
	}
	m, e, err := Train(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return m, e
}

func TestTheRankerBeatsTheSimpleMethods(t *testing.T) {
	w := navigationtest.NewWorld(30, 5)
	m, e := train(t, w, w.History(1500), func(s *site.Settings) { s.Navigation.Prefetch = 0.25 })
	if m.Methods.Next != navigation.Ranker || len(m.Accuracy.Rows) != 5 {
		t.Fatalf("got %+v", m.Accuracy)
	}
	usher, popularity, chain, mixture := m.Accuracy.Rows[0], m.Accuracy.Rows[1], m.Accuracy.Rows[2], m.Accuracy.Rows[4]
	if !(usher.MRR > mixture.MRR && mixture.MRR > chain.MRR && chain.MRR > popularity.MRR+popularity.MRRMargin) || usher.NDCG < chain.NDCG {
		t.Errorf("got %+v", m.Accuracy.Rows)
	}

	if wide, narrow := e.Exposure[0].Next, e.Exposure[1].Next; wide.Coverage < 1.5*narrow.Coverage || wide.Coverage > 1 || narrow.TopShare < 0.8 {
		t.Errorf("got %+v", e.Exposure)
	}

	clicks := 0
	for _, bin := range e.Calibration {
		clicks += bin.Clicks
	}
	if clicks != e.Clicks || e.CalibrationError <= 0 || e.CalibrationError > 0.12 {
		t.Errorf("%d of %d clicks are in bins, with an error of %v: %+v", clicks, e.Clicks, e.CalibrationError, e.Calibration)
	}
	low, own := e.Prefetch[0], e.Prefetch[slices.IndexFunc(e.Prefetch, func(p Prefetch) bool { return p.Current })]
	if own.Threshold != 0.25 || !(low.Caught > own.Caught && own.Caught > 0.2 && low.Wasted > own.Wasted) {
		t.Errorf("got %+v", e.Prefetch)
	}
}

// Where people move at random, only a feature that saw the future could beat chance.
func TestNoFeatureKnowsWhatCameAfter(t *testing.T) {
	w := navigationtest.NewWorld(100, 1)
	h := w.History(0)
	for person := range site.PersonKey(700) {
		w.Now += 2 * site.Minute
		var trail site.Trail
		for i, page := range w.Random.Perm(100)[:5] {
			trail = trail.Extend(w.Now+site.Time(i)*20*site.Second, site.PageID(page), site.NoPage)
		}
		h.People, h.End = append(h.People, session.Person{Key: person + 1, Trail: trail}), w.Now
	}
	_, e := train(t, w, h, func(s *site.Settings) { s.Navigation.Clusters = 4 })
	for _, row := range e.Rows {
		if row.Hit3 > 0.07 { // chance gives 0.03
			t.Errorf("%s has the next page among three in %.2f of clicks", row.Name, row.Hit3)
		}
	}
}

func TestLearnsFromStepsByNobody(t *testing.T) {
	w := navigationtest.NewWorld(30, 5)
	h := w.History(400)
	for _, p := range h.People {
		h.Loose = append(h.Loose, p.Trail...)
	}
	h.People = nil
	if m, e := train(t, w, h, nil); m.Navigation.Mixture.Clusters() != 0 || len(e.Rows) == 0 || e.Rows[0].MRR < 2*e.Rows[1].MRR {
		t.Errorf("got %d clusters and %+v", m.Navigation.Mixture.Clusters(), e.Accuracy)
	}
}

func TestTooLittleDataIsSaid(t *testing.T) {
	for _, people := range []int{0, 1, 20} {
		w := navigationtest.NewWorld(30, 5)
		if m, e := train(t, w, w.History(people), nil); m.Methods != (model.Methods{}) || !strings.Contains(e.Why, "too few clicks") {
			t.Errorf("%d people give %+v", people, e.Accuracy)
		}
	}
}

func TestThePapersMethodsCanBeChosen(t *testing.T) {
	for name, want := range map[string]navigation.Method{site.Mixture: navigation.Mixture, site.Likeliest: navigation.Likeliest} {
		w := navigationtest.NewWorld(30, 5)
		m, e := train(t, w, w.History(200), func(s *site.Settings) { s.Navigation.Method, s.Navigation.Clusters = name, 3 })
		own := slices.IndexFunc(e.Rows, func(s model.Score) bool { return s.Name == want.String() })
		if m.Methods.Next != want || m.Navigation.Mixture.Clusters() != 3 || e.Rows[0].MRR != e.Rows[own].MRR {
			t.Errorf("%s gives %d clusters and %+v", name, m.Navigation.Mixture.Clusters(), e.Accuracy)
		}
	}
}

func TestWhatIsScoredIsWhatIsServed(t *testing.T) {
	score := func(change func(*site.Settings)) model.Score {
		w := navigationtest.NewWorld(30, 5)
		_, e := train(t, w, w.History(300), change)
		return e.Rows[0]
	}
	plain := score(nil)
	if got := score(func(s *site.Settings) { s.Content.Exclude = []string{"/part*"} }); got.MRR != 0 || got.NDCG != 0 {
		t.Errorf("with every page excluded, the score is %+v", got)
	}
	pins := []string{"/part0/page0", "/part1/page1", "/part2/page2", "/part3/page3", "/part4/page4"}
	if got := score(func(s *site.Settings) { s.Content.Pin = pins }); got.MRR != plain.MRR || got.NDCG > 0.9*plain.NDCG {
		t.Errorf("five pins turn %+v into %+v", plain, got)
	}
}

func TestEachListGoesByItsOwnMeasure(t *testing.T) {
	tests := make([]test, 100)
	for i := range tests {
		tests[i].Outcome = navigation.Outcome{Next: 1, Later: []site.PageID{2}, Person: int32(i)}
		tests[i].results[navigation.Ranker] = result{place: 1 + i%2, ndcg: 0.2}
		tests[i].results[navigation.Formula] = result{ndcg: 0.3 + float32(i%2)/10}
	}
	settings := site.DefaultSettings()
	got := new(Evaluation).choose(tests, []navigation.Method{navigation.Blend, navigation.Ranker, navigation.Formula}, &settings, true)
	if want := (model.Methods{Next: navigation.Ranker, Recommendations: navigation.Formula}); got != want {
		t.Errorf("chose %v, want %v", got, want)
	}
}

func TestAnExitWastesItsPrefetch(t *testing.T) {
	answer := func(next site.PageID, place int, weight float32) test {
		t := test{Outcome: navigation.Outcome{Next: next, Weight: weight}}
		t.results[navigation.Chain] = result{place: place, next: []site.ScoredPage{{Score: 0.6}, {Score: 0.3}}, continues: 0.5}
		return t
	}
	got := tryPrefetch([]test{answer(7, 1, 1), answer(8, 2, 1), answer(site.NoPage, 0, 2)}, navigation.Chain, 0.2)
	if want := (Prefetch{Threshold: 0.2, Caught: 0.5, Wasted: 0.75, PerView: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
