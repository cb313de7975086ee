package navigation

import (
	"bytes"
	"encoding/gob"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/features"
	"example.com/usher/internal/model/navigation/navigationtest"
	"example.com/usher/internal/site"
)

func (r *Ranking) best() (best site.ScoredPage) {
	for i, rating := range r.Ratings {
		if i > 0 && rating.Next > best.Score {
			best = site.ScoredPage{Page: r.Candidates[i].Page, Score: rating.Next}
		}
	}
	return best
}

func trailOf(at site.Time, pages ...site.PageID) (trail site.Trail) {
	for i, page := range pages {
		trail = trail.Extend(at+site.Time(i)*20*site.Second, page, site.NoPage)
	}
	return trail
}

func observe(counts *features.Counts, person site.PersonKey, pages ...site.PageID) site.Trail {
	trail := trailOf(max(counts.Now(), site.Dawn), pages...)
	for _, step := range trail {
		counts.Observe(features.View{Time: step.Time, Person: person, Page: step.Page, Referrer: site.NoPage})
	}
	return trail
}

func TestChancesMeanWhatTheySay(t *testing.T) {
	w, m, counts := trained()
	type tally struct{ stated, actual, n float64 }
	var sure, unsure, exits, others tally
	note := func(to *tally, chance float32, happened bool) {
		to.stated, to.n = to.stated+float64(chance), to.n+1
		if happened {
			to.actual++
		}
	}
	w.serve(m, counts, 500, func(r *Ranking, trail site.Trail, next site.PageID) {
		if navigationtest.IsExit(r.Current()) {
			note(&exits, r.Continues, next != site.NoPage)
		} else {
			note(&others, r.Continues, next != site.NoPage)
		}
		if best := r.best(); next != site.NoPage && best.Score > 0.5 {
			note(&sure, best.Score, best.Page == next)
		} else if next != site.NoPage {
			note(&unsure, best.Score, best.Page == next)
		}
	})
	for name, c := range map[string]tally{"sure": sure, "unsure": unsure, "going on from an exit": exits, "going on": others} {
		if c.n < 200 || math.Abs(c.stated-c.actual)/c.n > 0.06 {
			t.Errorf("%s: stated %.3f, actual %.3f, of %v", name, c.stated/c.n, c.actual/c.n, c.n)
		}
	}
}

func TestLearnsANewPageWithoutTraining(t *testing.T) {
	_, learned, _ := trained()
	for _, m := range []*Model{{}, learned} {
		w, _, counts := trained()
		const from, added = 1, 500
		for person := range site.PersonKey(400) {
			observe(counts, 1e6+person, from, added)
		}
		var r Ranking
		w.rank(&r, m, counts, observe(counts, 2e6, from))
		if best := r.best(); best.Page != added {
			t.Errorf("with a network %v, %v is first", m.Net != nil, best)
		}
	}
}

func TestTheZeroModelAnswersFromNothing(t *testing.T) {
	w := newWorld(30, 5)
	var r Ranking
	for _, trail := range []site.Trail{nil, trailOf(site.Dawn, site.NoPage), trailOf(site.Dawn, 900)} {
		w.rankBy(&r, new(Model), Blend, new(features.Counts), trail, 3)
		if len(r.Candidates) != 1 || !(r.Continues > 0 && r.Continues < 1) {
			t.Errorf("got %v, going on with %v", r.Candidates, r.Continues)
		}
	}
	w.rank(&r, new(Model), new(features.Counts), trailOf(site.Dawn, 3))
	if len(r.Candidates) != 6 || r.ForVisitor(1) != "Mentioned on this page" {
		t.Errorf("a page with five links has candidates %v", r.Candidates)
	}
}

func TestExtraPagesChangeNoOtherRating(t *testing.T) {
	w, m, counts := trained()
	r := w.rank(new(Ranking), m, counts, observe(counts, 1e6, 1, 2))
	plain := slices.Clone(r.Ratings)
	for page := range site.PageID(site.MaxRequestLinks) {
		if r.Add(page); page%500 == 499 {
			r.Rate()
		}
	}
	var total float32
	for _, rating := range r.Ratings[1:] {
		total += rating.Next
	}
	if !slices.Equal(plain, r.Ratings[:len(plain)]) || len(r.Ratings) != site.MaxRequestLinks || total > 1.001 {
		t.Errorf("%d candidates share a chance of %v", len(r.Ratings), total)
	}
}

func TestAnOldLogServesToday(t *testing.T) {
	w, m, counts := trained()
	var then, now Ranking
	w.rank(&then, m, counts, trailOf(counts.Now(), 1, 2))
	today := counts.Now() + 9000*site.Day
	counts.Observe(features.View{Time: today, Person: 1e6, Page: 1, Referrer: site.NoPage})
	w.rank(&now, m, counts, trailOf(today, 1, 2))
	for i, c := range then.Candidates {
		if before, got := then.Ratings[i].Next, now.Ratings[now.Index(c.Page)].Next; math.Abs(float64(got-before)) > 0.1 {
			t.Errorf("page %d went from %v to %v", c.Page, before, got)
		}
	}
}

func TestAForcedClusterGetsItsOwnAnswer(t *testing.T) {
	w, learned, counts := trained()
	m := &Model{Mixture: learned.Mixture}
	var firsts []site.PageID
	for cluster := range 2 {
		var r Ranking
		w.rankBy(&r, m, Likeliest, counts, trailOf(counts.Now(), 1), cluster+1)
		if firsts = append(firsts, r.best().Page); r.Cluster != cluster {
			t.Errorf("asked for cluster %d, got %d", cluster, r.Cluster)
		}
	}
	if !slices.Contains(firsts, w.Links[1][0]) || !slices.Contains(firsts, w.Links[1][1]) {
		t.Errorf("the clusters go to %v, want %v", firsts, w.Links[1][:2])
	}
}

func encode(t testing.TB, m *Model, counts *features.Counts) *bytes.Buffer {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(stored{m, counts.State}); err != nil {
		t.Fatal(err)
	}
	return &data
}

type stored struct {
	Model  *Model
	Counts features.State
}

func TestAStoredModelGivesTheSameAnswers(t *testing.T) {
	w, m, counts := trained()
	var loaded stored
	if err := gob.NewDecoder(encode(t, m, counts)).Decode(&loaded); err != nil {
		t.Fatal(err)
	}
	var want, got []Rating
	w.serve(m, counts, 30, func(r *Ranking, _ site.Trail, _ site.PageID) { want = append(want, r.Ratings...) })
	w, _, _ = trained()
	w.serve(loaded.Model, features.Restore(loaded.Counts), 30, func(r *Ranking, _ site.Trail, _ site.PageID) { got = append(got, r.Ratings...) })
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Error("the answers differ")
	}
}

func TestRankDoesNotAllocate(t *testing.T) {
	w, m, counts := trained()
	trail := observe(counts, 1e6, 1, 2, 3)
	var r Ranking
	if n := testing.AllocsPerRun(20, func() { w.rank(&r, m, counts, trail).Add(700); r.Rate() }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestExplainNamesTheEvidence(t *testing.T) {
	w := newWorld(30, 5)
	counts := new(features.Counts)
	for person := range site.PersonKey(40) {
		observe(counts, 1+person, 100, 101+site.PageID(min(person%4, 1)))
	}
	var r Ranking
	m := new(Model)
	w.rank(&r, m, counts, observe(counts, 99, 200, 100))
	if got := r.Explain(r.Index(102), Next); !strings.HasPrefix(got[0], "75% of the clicks") {
		t.Errorf("the usual next page is explained by %v", got)
	}
	if got := r.Explain(r.Index(200), Next); !strings.Contains(got[0], "has viewed it before") {
		t.Errorf("the page before is explained by %v", got)
	}

	w, m, counts = trained()
	w.serve(m, counts, 10, func(r *Ranking, _ site.Trail, _ site.PageID) {
		for _, list := range []Target{Next, Interest} {
			got := r.Explain(r.Index(r.best().Page), list)
			if len(got) == 0 || got[0] == "" {
				t.Fatalf("explained by %v", got)
			}
		}
	})
}

func TestAheadSkipsTheNextPageAndThisSession(t *testing.T) {
	counts := new(features.Counts)
	for person := range site.PersonKey(60) {
		observe(counts, 1+person, 100, 101, 102, 103, 104, 105)
	}
	var r Ranking
	newWorld(30, 5).rankBy(&r, new(Model), Chain, counts, observe(counts, 99, 103, 100), 0)
	var got []site.PageID
	for _, p := range r.Ahead() {
		if p.Score > 0.5 {
			got = append(got, p.Page)
		}
	}
	if want := []site.PageID{102, 104}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAheadFollowsARegularsOwnWay(t *testing.T) {
	counts := new(features.Counts)
	for person := range site.PersonKey(60) {
		observe(counts, 1+person, 100, 101, 102)
	}
	var trail site.Trail
	for day := range site.Time(10) {
		trail = append(trail, trailOf(site.Dawn+day*site.Day, 100, 101, 103)...)
	}
	var r Ranking
	newWorld(30, 5).rankBy(&r, new(Model), Chain, counts, trail[:len(trail)-2], 0)
	if got := r.Ahead(); got[0].Page != 103 {
		t.Errorf("got %v", got)
	}
}

// BenchmarkRank times candidates, features and both lists on a simulated encyclopedia.
func BenchmarkRank(b *testing.B) {
	w := newWorld(4000, 40)
	m, counts := mustTrain(b, w.History(25_000), w, defaults())
	trails := make([]site.Trail, 4096)
	for i := range trails {
		trails[i] = w.Person().Trail
	}
	var r Ranking
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		w.rank(&r, m, counts, trails[i%len(trails)])
	}
}
