package eval

import (
	"cmp"
	"math"
	"slices"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/site"
)

// baselines are the simple methods of the session-recommendation literature. They learn from each view
// at once, and use none of Usher's own counts, so that a change to Usher never moves them.
type baselines struct {
	all      []baseline
	visitors map[site.PersonKey]*visitor

	// Popularity decays with time. It settles ties, and fills short lists.
	popularity   []float64 // by page
	start        site.Time
	lifetime     float64
	byPopularity []site.PageID
	unsorted     bool

	scores pageScores
}

type baseline struct {
	name string
	scorer
}

// A scorer rates the pages that may follow a visitor's session.
type scorer interface {
	learn(v *visitor) // from the session's last step
	score(v *visitor, scores *pageScores)
}

// newBaselines scales the decays to the period of the data. Nothing else depends on it.
func newBaselines(start, end site.Time) *baselines {
	period := float64(max(end-start, site.Second))
	return &baselines{visitors: map[site.PersonKey]*visitor{}, start: start, lifetime: period / 50, all: []baseline{
		{"popularity", newRules(0)},
		{"Markov chain", newRules(1)},
		{"sequential rules", newRules(10)},
		{"session kNN, narrow", newSessionKNN(0.5, period/5)},
		{"session kNN, wide", newSessionKNN(3, period/5)},
	}}
}

// A visitor is what one person has viewed.
type visitor struct {
	session []site.PageID // the latest, without reloads; only appended to, or replaced
	time    site.Time     // of the last view
	seen    map[site.PageID]bool
}

// arrive adds a view, and reports whether it is a step rather than a reload.
func (v *visitor) arrive(at site.Time, page site.PageID) bool {
	if v.seen == nil {
		v.seen = map[site.PageID]bool{}
	}
	if at-v.time > site.SessionGap {
		v.session = nil
	}
	v.time, v.seen[page] = at, true
	if len(v.session) > 0 && v.page() == page {
		return false
	}
	v.session = append(v.session, page)
	return true
}

func (v *visitor) page() site.PageID { return v.session[len(v.session)-1] }

func (b *baselines) visitor(person site.PersonKey) *visitor {
	if b.visitors[person] == nil {
		b.visitors[person] = new(visitor)
	}
	return b.visitors[person]
}

func (b *baselines) observe(person site.PersonKey, at site.Time, page site.PageID) {
	v := b.visitor(person)
	if !v.arrive(at, page) {
		return
	}
	if b.popularity = site.Pad(b.popularity, int(page)+1); b.popularity[page] == 0 {
		b.byPopularity = append(b.byPopularity, page)
	}
	b.popularity[page] += math.Exp(float64(at-b.start) / b.lifetime)
	b.unsorted = true
	for _, method := range b.all {
		method.learn(v)
	}
}

// answers gives each method's lists for a person on a page. No method learns from that.
func (b *baselines) answers(person site.PersonKey, at site.Time, page site.PageID) []engine.Lists {
	v := b.visitor(person)
	v.arrive(at, page)
	morePopular := func(p, q site.PageID) int {
		return cmp.Or(cmp.Compare(b.popularity[q], b.popularity[p]), cmp.Compare(p, q))
	}
	if b.unsorted {
		slices.SortFunc(b.byPopularity, morePopular)
		b.unsorted = false
	}
	scores := &b.scores
	better := func(p, q site.PageID) int { return cmp.Or(cmp.Compare(scores.of[q], scores.of[p]), morePopular(p, q)) }

	answers := make([]engine.Lists, len(b.all))
	for i, method := range b.all {
		scores.reset(len(b.popularity))
		method.score(v, scores)
		lists := &answers[i]
		offer := func(p site.PageID) (full bool) {
			if p != page && len(lists.Next) < listLength {
				lists.Next = append(lists.Next, site.ScoredPage{Page: p})
			}
			if !v.seen[p] {
				lists.Recommendations = append(lists.Recommendations, site.ScoredPage{Page: p})
			}
			return len(lists.Recommendations) == listLength
		}
		for p := range topk.InOrder(slices.Clone(scores.pages), better) {
			if offer(p) {
				break
			}
		}
		for _, p := range b.byPopularity {
			if len(lists.Recommendations) == listLength || scores.of[p] == 0 && offer(p) {
				break
			}
		}
	}
	return answers
}

// pageScores sums positive scores by page.
type pageScores struct {
	of    []float64
	pages []site.PageID // those with a score
}

func (s *pageScores) add(page site.PageID, score float64) {
	if s.of[page] == 0 {
		s.pages = append(s.pages, page)
	}
	s.of[page] += score
}

func (s *pageScores) reset(pages int) {
	for _, page := range s.pages {
		s.of[page] = 0
	}
	s.of, s.pages = site.Pad(s.of, pages), s.pages[:0]
}
