package navigation

import (
	"cmp"
	"math"
	"slices"

	"example.com/usher/internal/site"
)

// Accuracy tells how well the latest clicks were predicted by a model that had not been trained on them.
type Accuracy struct {
	Clicks int     `json:"clicks"`
	Method string  `json:"method"` // what answers
	Why    string  `json:"why"`
	Rows   []Score `json:"rows"` // Usher, then popularity, a plain chain and the papers' methods; none without clicks
}

// A Score is one method's accuracy, over lists of ten. A margin is half the width of a 95% interval.
type Score struct {
	Name       string  `json:"name"`
	Hit1       float64 `json:"hit1"` // how often the next page was first
	Hit3       float64 `json:"hit3"` // and among the first three
	MRR        float64 `json:"mrr"`  // the mean of 1 over the next page's place
	MRRMargin  float64 `json:"mrr_margin"`
	NDCG       float64 `json:"ndcg"` // of the recommendations, against the person's next five new pages
	NDCGMargin float64 `json:"ndcg_margin"`
}

const listLength = 10

// A result is how one answer fared.
type result struct {
	place     int // of the next page, from 1; 0 if it was not in the list
	ndcg      float32
	best      [listLength]float32 // the list's chances of coming next
	continues float32
}

func judge(r *Ranking, o outcome) result {
	res := result{continues: r.Continues}
	for i, c := range top(r.Candidates, func(c Candidate) float32 { return c.Next }) {
		res.best[i] = c.Score
		if c.Score > 0 && c.Page == o.next {
			res.place = i + 1
		}
	}
	for i, c := range top(r.Candidates, func(c Candidate) float32 { return c.Interest }) {
		if c.Score > 0 && slices.Contains(o.later, c.Page) {
			res.ndcg += gain(i) / idealGain(len(o.later))
		}
	}
	return res
}

// gain is what a wanted page is worth at a place in a list, counted from 0.
func gain(place int) float32 { return float32(1 / math.Log2(float64(place+2))) }

func idealGain(wanted int) (sum float32) {
	for place := range wanted {
		sum += gain(place)
	}
	return sum
}

// top lists the best candidates. Places that are left over have a score of 0.
func top(candidates []Candidate, score func(Candidate) float32) (list [listLength]site.ScoredPage) {
	for _, c := range candidates {
		entry := site.ScoredPage{Page: c.Page, Score: score(c)}
		i := listLength
		for i > 0 && list[i-1].Score < entry.Score {
			i--
		}
		if i < listLength {
			copy(list[i+1:], list[i:])
			list[i] = entry
		}
	}
	return list
}

func (r result) reciprocal() float64 {
	if r.place == 0 {
		return 0
	}
	return 1 / float64(r.place)
}

func (r result) within(places int) float64 {
	if r.place == 0 || r.place > places {
		return 0
	}
	return 1
}

func (t *test) clicked() bool { return t.next != site.NoPage }

func (t *test) readOn() bool { return len(t.later) > 0 }

func countClicks(tests []test) (clicks int) {
	for i := range tests {
		if tests[i].clicked() {
			clicks++
		}
	}
	return clicks
}

// average returns the mean of a value over the tests that count, and half the width
// of its 95% interval. One person's clicks are alike, so the error is summed by person.
func average(tests []test, counts func(*test) bool, value func(*test) float64) (mean, margin float64) {
	type group struct{ sum, n float64 }
	var groups []group
	var all group
	groupOf := map[int32]int{}
	for i := range tests {
		t := &tests[i]
		if !counts(t) {
			continue
		}
		g, ok := groupOf[t.person]
		if !ok || t.person == nobody {
			g, groupOf[t.person] = len(groups), len(groups)
			groups = append(groups, group{})
		}
		v := value(t)
		groups[g], all = group{groups[g].sum + v, groups[g].n + 1}, group{all.sum + v, all.n + 1}
	}
	if len(groups) < 2 {
		return all.sum / max(all.n, 1), 1
	}
	mean = all.sum / all.n
	var squares float64
	for _, g := range groups {
		squares += (g.sum - mean*g.n) * (g.sum - mean*g.n)
	}
	people := float64(len(groups))
	return mean, 1.96 * math.Sqrt(squares*people/(people-1)) / all.n
}

func newScore(tests []test, method Method) Score {
	s := Score{Name: method.String()}
	s.Hit1, _ = average(tests, (*test).clicked, func(t *test) float64 { return t.results[method].within(1) })
	s.Hit3, _ = average(tests, (*test).clicked, func(t *test) float64 { return t.results[method].within(3) })
	s.MRR, s.MRRMargin = average(tests, (*test).clicked, func(t *test) float64 { return t.results[method].reciprocal() })
	s.NDCG, s.NDCGMargin = average(tests, (*test).readOn, func(t *test) float64 { return float64(t.results[method].ndcg) })
	return s
}

func newAccuracy(tests []test, method Method, why string) Accuracy {
	a := Accuracy{Clicks: countClicks(tests), Method: method.String(), Why: why}
	if a.Clicks > 0 {
		for _, m := range []Method{method, Popularity, Chain, Likeliest, Mixture} {
			a.Rows = append(a.Rows, newScore(tests, m))
		}
		a.Rows[0].Name = "Usher"
	}
	return a
}

// bestSimple is the simple method that placed the next page highest.
func bestSimple(tests []test) Method {
	return slices.MaxFunc([]Method{Blend, Chain, Mixture, Likeliest, Popularity}, func(a, b Method) int {
		return cmp.Compare(newScore(tests, a).MRR, newScore(tests, b).MRR)
	})
}

// clearlyBetter reports whether a places the next page higher than b does, beyond the margin of error.
func clearlyBetter(tests []test, a, b Method) bool {
	gain, margin := average(tests, (*test).clicked, func(t *test) float64 { return t.results[a].reciprocal() - t.results[b].reciprocal() })
	return gain > margin
}
