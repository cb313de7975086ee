package navigation

import (
	"bytes"
	"encoding/gob"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/features"
	"example.com/usher/internal/site"
)

func byNext(c Candidate) float32 { return c.Next }

func (r *Ranking) index(page site.PageID) int {
	return slices.IndexFunc(r.Candidates, func(c Candidate) bool { return c.Page == page })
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
		if isExit(currentPage(trail)) {
			note(&exits, r.Continues, next != site.NoPage)
		} else {
			note(&others, r.Continues, next != site.NoPage)
		}
		if best := top(r.Candidates, byNext)[0]; next != site.NoPage && best.Score > 0.5 {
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
		m.Rank(counts, w, Request{Trail: observe(counts, 2e6, from), Depth: 10}, &r)
		if best := top(r.Candidates, byNext)[0]; best.Page != added {
			t.Errorf("the %v puts %v first", m.Method, best)
		}
	}
}

func TestTheZeroModelAnswersFromNothing(t *testing.T) {
	w := newWorld(30, 5)
	var r Ranking
	for _, trail := range []site.Trail{nil, trailOf(site.Dawn, site.NoPage), trailOf(site.Dawn, 900)} {
		new(Model).Rank(new(features.Counts), w, Request{Trail: trail, Depth: 10, Cluster: 3}, &r)
		if len(r.Candidates) != 0 || !(r.Continues > 0 && r.Continues < 1) {
			t.Errorf("got %v, going on with %v", r.Candidates, r.Continues)
		}
	}
	new(Model).Rank(new(features.Counts), w, Request{Trail: trailOf(site.Dawn, 3), Depth: 10}, &r)
	if len(r.Candidates) != 5 || r.Candidates[0].Cause != Linked {
		t.Errorf("a page with five links has candidates %v", r.Candidates)
	}
}

func TestExtraPagesChangeNoOtherRating(t *testing.T) {
	w, m, counts := trained()
	request := Request{Trail: observe(counts, 1e6, 1, 2), Depth: 10}
	var plain, extended Ranking
	m.Rank(counts, w, request, &plain)
	for page := range site.PageID(site.MaxRequestLinks) {
		request.Also = append(request.Also, page)
	}
	m.Rank(counts, w, request, &extended)
	var total float32
	for i, c := range extended.Candidates {
		total += c.Next
		if i < len(plain.Candidates) && math.Abs(float64(c.Next-plain.Candidates[i].Next)) > 1e-5 {
			t.Errorf("%v became %v", plain.Candidates[i], c)
		}
	}
	if len(extended.Candidates) != len(request.Also)-1 || total > 1.001 {
		t.Errorf("%d candidates share a chance of %v", len(extended.Candidates), total)
	}
}

func TestAnOldLogServesToday(t *testing.T) {
	w, m, counts := trained()
	var then, now Ranking
	m.Rank(counts, w, Request{Trail: trailOf(counts.Now(), 1, 2), Depth: 10}, &then)
	today := counts.Now() + 9000*site.Day
	counts.Observe(features.View{Time: today, Person: 1e6, Page: 1, Referrer: site.NoPage})
	m.Rank(counts, w, Request{Trail: trailOf(today, 1, 2), Depth: 10}, &now)
	for _, c := range then.Candidates {
		if got := now.Candidates[now.index(c.Page)].Next; math.Abs(float64(got-c.Next)) > 0.1 {
			t.Errorf("page %d went from %v to %v", c.Page, c.Next, got)
		}
	}
}

func TestAForcedClusterGetsItsOwnAnswer(t *testing.T) {
	w, learned, counts := trained()
	m := &Model{Method: Likeliest, Mixture: learned.Mixture}
	var firsts []site.PageID
	for cluster := range 2 {
		var r Ranking
		m.Rank(counts, w, Request{Trail: trailOf(counts.Now(), 1), Depth: 10, Cluster: cluster + 1}, &r)
		if firsts = append(firsts, top(r.Candidates, byNext)[0].Page); r.Cluster != cluster {
			t.Errorf("asked for cluster %d, got %d", cluster, r.Cluster)
		}
	}
	if !slices.Contains(firsts, w.links[1][0]) || !slices.Contains(firsts, w.links[1][1]) {
		t.Errorf("the clusters go to %v, want %v", firsts, w.links[1][:2])
	}
}

func encode(t testing.TB, m *Model, counts *features.Counts) *bytes.Buffer {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(stored{m, counts}); err != nil {
		t.Fatal(err)
	}
	return &data
}

type stored struct {
	Model  *Model
	Counts *features.Counts
}

func TestAStoredModelGivesTheSameAnswers(t *testing.T) {
	w, m, counts := trained()
	var loaded stored
	if err := gob.NewDecoder(encode(t, m, counts)).Decode(&loaded); err != nil {
		t.Fatal(err)
	}
	var want, got []Candidate
	w.serve(m, counts, 30, func(r *Ranking, _ site.Trail, _ site.PageID) { want = append(want, r.Candidates...) })
	w, _, _ = trained()
	w.serve(loaded.Model, loaded.Counts, 30, func(r *Ranking, _ site.Trail, _ site.PageID) { got = append(got, r.Candidates...) })
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Error("the answers differ")
	}
}

func TestRankDoesNotAllocate(t *testing.T) {
	w, m, counts := trained()
	request := Request{Trail: observe(counts, 1e6, 1, 2, 3), Also: []site.PageID{700}, Depth: 10}
	var r Ranking
	if n := testing.AllocsPerRun(20, func() { m.Rank(counts, w, request, &r) }); n > 0 {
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
	m.Rank(counts, w, Request{Trail: observe(counts, 99, 200, 100), Depth: 10}, &r)
	if got := m.Explain(&r, r.index(102), Next); !strings.HasPrefix(got[0].Text, "75% of the clicks") {
		t.Errorf("the usual next page is explained by %v", got)
	}
	if got := m.Explain(&r, r.index(200), Next); got[0].Signal != features.OwnHabit {
		t.Errorf("the page before is explained by %v", got)
	}

	w, m, counts = trained()
	w.serve(m, counts, 10, func(r *Ranking, _ site.Trail, _ site.PageID) {
		for _, list := range []List{Next, Recommended} {
			got := m.Explain(r, r.index(top(r.Candidates, byNext)[0].Page), list)
			if len(got) == 0 || got[0].Text == "" || got[0].effect < got[len(got)-1].effect {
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
	m := &Model{Method: Chain}
	m.Rank(counts, newWorld(30, 5), Request{Trail: observe(counts, 99, 103, 100), Depth: 10}, &r)
	var got []site.PageID
	for _, p := range m.Ahead(counts, &r, 100) {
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
	m := &Model{Method: Chain}
	m.Rank(counts, newWorld(30, 5), Request{Trail: trail[:len(trail)-2], Depth: 10}, &r)
	if got := m.Ahead(counts, &r, 100); got[0].Page != 103 {
		t.Errorf("got %v", got)
	}
}

// BenchmarkRank times candidates, signals and both lists on a simulated encyclopedia.
func BenchmarkRank(b *testing.B) {
	w := newWorld(4000, 40)
	m, counts := mustTrain(b, w.history(25_000), w, defaults())
	trails := make([]site.Trail, 4096)
	for i := range trails {
		trails[i] = w.person().Trail
	}
	var r Ranking
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		m.Rank(counts, w, Request{Trail: trails[i%len(trails)], Depth: 10}, &r)
	}
}
