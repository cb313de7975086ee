package eval

import (
	"math"
	"slices"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model"
	"example.com/usher/internal/model/basket"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/site"
)

// A method ranks pages or products, and numbers its result in a test.
type method interface {
	navigation.Method | basket.Method
	String() string
}

// A test is a held-out query, with each method's result.
type test struct {
	navigation.Outcome
	results [navigation.Formula + 1]result
}

// A result is how one answer fared.
type result struct {
	place     int // of the next page, from 1; 0 if it was not in the list
	ndcg      float32
	continues float32

	next, recommendations []site.ScoredPage
}

func judge(lists engine.Lists, o navigation.Outcome) result {
	r := result{next: lists.Next, recommendations: lists.Recommendations, continues: lists.Continues}
	r.place = 1 + slices.IndexFunc(lists.Next, func(p site.ScoredPage) bool { return p.Page == o.Next })
	r.ndcg = gainOf(lists.Recommendations, o.Later)
	return r
}

// gainOf is the NDCG of a list of up to ten pages.
func gainOf(list []site.ScoredPage, wanted []site.PageID) (ndcg float32) {
	for i, p := range list {
		if slices.Contains(wanted, p.Page) {
			ndcg += navigation.Gain(i) / navigation.IdealGain(min(len(wanted), 10))
		}
	}
	return ndcg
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

func (t *test) clicked() bool { return t.Next != site.NoPage }

func (t *test) readOn() bool { return len(t.Later) > 0 }

// resultsOf returns a method's results in the tests that count.
func resultsOf[M method](tests []test, counts func(*test) bool, method M) (results []result) {
	for i := range tests {
		if counts(&tests[i]) {
			results = append(results, tests[i].results[method])
		}
	}
	return results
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
		g, ok := groupOf[t.Person]
		if !ok || t.Person < 0 {
			g, groupOf[t.Person] = len(groups), len(groups)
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

func newScore[M method](tests []test, method M) model.Score {
	s := model.Score{Name: method.String()}
	s.Hit1, _ = average(tests, (*test).clicked, func(t *test) float64 { return t.results[method].within(1) })
	s.Hit3, _ = average(tests, (*test).clicked, func(t *test) float64 { return t.results[method].within(3) })
	s.MRR, s.MRRMargin = average(tests, (*test).clicked, func(t *test) float64 { return t.results[method].reciprocal() })
	s.NDCG, s.NDCGMargin = average(tests, (*test).readOn, func(t *test) float64 { return float64(t.results[method].ndcg) })
	return s
}
