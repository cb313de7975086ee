package navigation

import (
	"bytes"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

func TestTheRankerBeatsTheSimpleMethods(t *testing.T) {
	_, m, _ := trained()
	if !m.Learned() || len(m.Accuracy.Rows) != 5 {
		t.Fatalf("got %+v", m.Accuracy)
	}
	usher, popularity, chain, mixture := m.Accuracy.Rows[0], m.Accuracy.Rows[1], m.Accuracy.Rows[2], m.Accuracy.Rows[4]
	if !(usher.MRR > mixture.MRR && mixture.MRR > chain.MRR && chain.MRR > popularity.MRR+popularity.MRRMargin) || usher.NDCG < chain.NDCG {
		t.Errorf("got %+v", m.Accuracy.Rows)
	}
}

func TestFindsTheKindsOfPeople(t *testing.T) {
	w, m, _ := trained()
	if len(m.Clusters) != 2 {
		t.Fatalf("%d clusters", len(m.Clusters))
	}
	for _, c := range m.Clusters {
		kind := slices.Index(w.links[c.Flows[0].From], c.Flows[0].To)
		if path := c.Paths[0]; math.Abs(c.Share-0.5) > 0.1 || len(c.Pages) == 0 || w.links[path[0]][kind] != path[1] {
			t.Errorf("the cluster of kind %d is %+v", kind, c)
		}
	}
	var table [2][2]int
	for range 1000 {
		if p := w.person(); len(p.Trail) > 8 {
			table[p.Key%2][m.ClusterOf(p.Trail)]++
		}
	}
	if a, b := table[0][0]+table[1][1], table[0][1]+table[1][0]; max(a, b) < 9*min(a, b) {
		t.Errorf("kinds by clusters: %v", table)
	}
}

func TestClustersDescribeTheirOwnPeople(t *testing.T) {
	w := newWorld(30, 5)
	h := w.history(400)
	m, _ := mustTrain(t, h, w, site.NavigationSettings{Method: site.Mixture, Clusters: 4})
	for k, c := range m.Clusters {
		people, takers := 0, 0
		for _, p := range h.People {
			if m.ClusterOf(p.Trail) != k {
				continue
			}
			people++
			for i := range len(p.Trail) - len(c.Paths[0]) + 1 {
				if slices.EqualFunc(p.Trail[i:][:len(c.Paths[0])], c.Paths[0], func(s site.Step, page site.PageID) bool { return s.Page == page }) {
					takers++
					break
				}
			}
		}
		if c.People != people || takers < 3 || k > 0 && c.People > m.Clusters[k-1].People {
			t.Errorf("cluster %d claims %d people and has %d, of whom %d took its path", k, c.People, people, takers)
		}
	}
}

// Where people move at random, only a signal that saw the future could beat chance.
func TestNoSignalKnowsWhatCameAfter(t *testing.T) {
	w := newWorld(100, 1)
	h := w.history(0)
	for person := range site.PersonKey(700) {
		var pages []site.PageID
		for _, page := range w.random.Perm(100)[:5] {
			pages = append(pages, site.PageID(page))
		}
		w.now += 2 * site.Minute
		h.People, h.End = append(h.People, session.Person{Key: person + 1, Trail: trailOf(w.now, pages...)}), w.now
	}
	s := defaults()
	s.Clusters = 4
	m, _ := mustTrain(t, h, w, s)
	for _, row := range m.Accuracy.Rows {
		if row.Hit3 > 0.07 { // chance gives 0.03
			t.Errorf("%s has the next page among three in %.2f of clicks", row.Name, row.Hit3)
		}
	}
}

func TestLearnsFromStepsByNobody(t *testing.T) {
	w := newWorld(30, 5)
	h := w.history(400)
	for _, p := range h.People {
		h.Loose = append(h.Loose, p.Trail...)
	}
	h.People = nil
	m, _ := mustTrain(t, h, w, defaults())
	if rows := m.Accuracy.Rows; len(m.Clusters) != 0 || len(rows) == 0 || rows[0].MRR < 2*rows[1].MRR {
		t.Errorf("got %d clusters and %+v", len(m.Clusters), m.Accuracy)
	}
}

func TestTooLittleDataIsSaid(t *testing.T) {
	for _, people := range []int{0, 1, 20} {
		w := newWorld(30, 5)
		m, counts := mustTrain(t, w.history(people), w, defaults())
		if m.Learned() || !strings.Contains(m.Accuracy.Why, "too few clicks") {
			t.Errorf("%d people give %+v", people, m.Accuracy)
		}
		w.serve(m, counts, 2, func(r *Ranking, _ site.Trail, _ site.PageID) {
			if len(r.Candidates) < 5 {
				t.Errorf("%d people give candidates %v", people, r.Candidates)
			}
		})
	}
}

func TestThePapersMethodsCanBeChosen(t *testing.T) {
	for name, want := range map[string]Method{site.Mixture: Mixture, site.Likeliest: Likeliest} {
		w := newWorld(30, 5)
		m, _ := mustTrain(t, w.history(200), w, site.NavigationSettings{Method: name, Clusters: 3})
		own := slices.IndexFunc(m.Accuracy.Rows, func(s Score) bool { return s.Name == want.String() })
		if m.Method != want || len(m.Clusters) != 3 || m.Accuracy.Rows[0].MRR != m.Accuracy.Rows[own].MRR {
			t.Errorf("%s gives %d clusters and %+v", name, len(m.Clusters), m.Accuracy)
		}
	}
}

func TestSameModelOnAnyNumberOfCores(t *testing.T) {
	w := newWorld(30, 5)
	h := w.history(200)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, oneCounts := mustTrain(t, h, w, defaults())
	runtime.GOMAXPROCS(4)
	four, fourCounts := mustTrain(t, h, w, defaults())
	if !bytes.Equal(encode(t, one, oneCounts).Bytes(), encode(t, four, fourCounts).Bytes()) {
		t.Error("the models differ")
	}
}

func TestTrainStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	w := newWorld(30, 5)
	if _, _, err := Train(ctx, w.history(100), w, defaults()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEvaluateWeighsPrefetch(t *testing.T) {
	w := newWorld(30, 5)
	s := defaults()
	s.Prefetch = 0.25
	e, err := Evaluate(t.Context(), w.history(400), w, s)
	if err != nil {
		t.Fatal(err)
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

func TestAnExitWastesItsPrefetch(t *testing.T) {
	answer := func(next site.PageID, place int, weight float32) test {
		t := test{outcome: outcome{next: next, named: true}, weight: weight}
		t.results[Chain] = result{place: place, best: [listLength]float32{0.6, 0.3}, continues: 0.5}
		return t
	}
	got := tryPrefetch([]test{answer(7, 1, 1), answer(8, 2, 1), answer(site.NoPage, 0, 2)}, Chain, 0.2)
	if want := (Prefetch{Threshold: 0.2, Caught: 0.5, Wasted: 0.75, PerView: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
