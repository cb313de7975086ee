package engine

import (
	"math"
	"slices"

	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/site"
)

func byChanceOfNext(q *query) {
	r := q.rank()
	r.Rate()
	for i := range q.items {
		q.items[i].score = r.Ratings[r.Index(q.items[i].page)].Next
	}
}

// byInterest blends the ranker's view of each page with the formula's, and applies the owner's boosts.
func byInterest(q *query) {
	r, share := q.rank(), q.formulaShare()
	for _, it := range q.items {
		if it.tier == ordinary {
			r.Add(it.page)
		}
	}
	r.Rate()
	for i := range q.items {
		it := &q.items[i]
		if it.tier != ordinary {
			continue
		}
		if candidate := r.Index(it.page); candidate > 0 {
			it.score = (1 - share) * r.Ratings[candidate].Interest
		}
		if match := q.match(it.page); match != nil {
			if share*match.Score > it.score && it.reason == nil {
				it.reason = &byFormula
			}
			it.score += share * match.Score
		}
		if q.filtered() {
			it.score = max(it.score, 2*leastScore) // to pass the caller's filter speaks for a page too
		}
		// A directory resembles all that it lists, so it comes only where no article does.
		if !notDirectory(q, it.page) {
			it.tier = fallback
		}
	}
	q.applyBoosts()
}

func (q *query) match(page site.PageID) *content.Match {
	if i := slices.IndexFunc(q.matches, func(m content.Match) bool { return m.Page == page }); i >= 0 {
		return &q.matches[i]
	}
	return nil
}

// trustedViews is how many views of a page make what its readers did next
// as good a guide as its text, where no ranker has learned to weigh the two.
const trustedViews = 20

// formulaShare is the weight of the paper's content score in a recommendation's. A learned
// ranker has that score as a feature, but has seen few questionnaires and no page without views.
func (q *query) formulaShare() float32 {
	if q.method == navigation.Formula {
		return 1
	}
	var share float32
	if q.engine.pages.Size() == 0 {
		return share
	}
	if views := q.engine.Model.Live.Counts.Views(q.page); q.method == navigation.Blend || views < 1 && q.request.List == "" {
		share = float32(trustedViews / (trustedViews + views))
	}
	if len(q.person.Interests) > 0 {
		share = max(share, 0.5)
	}
	return min(share, 0.99) // so that popular pages can fill a short list
}

// by ranks by a score that each page has by itself.
func by(score func(q *query, page site.PageID) float32) func(*query) {
	return func(q *query) {
		for i := range q.items {
			q.items[i].score = score(q, q.items[i].page)
		}
	}
}

func byChanceOfBasket(q *query) {
	r := q.rankProducts()
	for _, it := range q.items {
		r.Add(it.page)
	}
	r.Rate(q.engine.Model.Basket, q.basketMethod)
	for i := range q.items {
		if it := &q.items[i]; it.tier == ordinary {
			it.score = r.Chances[r.Index(it.page)]
		}
	}
	q.applyBoosts()
}

// byScores ranks by what a function adds to the query's scores, which only the first list to ask has it do.
func byScores(add func(*query)) func(*query) {
	return func(q *query) {
		q.sum(add)
		for i := range q.items {
			if page := q.items[i].page; int(page) < q.engine.pages.Len() {
				q.items[i].score = q.scores.At(int32(page))
			}
		}
	}
}

func (q *query) sum(add func(*query)) {
	if !q.summed {
		q.summed = true
		q.scores.Reset(q.engine.pages.Len())
		add(q)
	}
}

// seeds are the request's last pages, which must have the model's own numbers.
func (q *query) seeds() []site.PageID {
	const most = 20
	return slices.DeleteFunc(slices.Clone(q.given[max(0, len(q.given)-most):]), func(page site.PageID) bool { return int(page) >= q.engine.pages.Len() })
}

// likeness goes by text, and by readers: the more, the less text a page has.
func likeness(q *query) {
	seeds, live := q.seeds(), q.engine.Model.Live
	share := 1 / float32(len(seeds))
	for _, seed := range seeds {
		similar := q.engine.texts.Similar(seed)
		if q.filtered() {
			similar = q.engine.texts.SimilarAmong(seed, q.limit+q.limit/2, func(page site.PageID) bool { return requested(q, page) })
		}
		for _, other := range similar {
			q.scores.AddAt(int32(other.Page), share*max(other.Score, leastScore))
		}
		readersPart := 1 - 0.9*q.engine.texts.Longness(seed)
		add := func(page site.PageID, cosine float32) {
			if len(similar) == 0 {
				q.scores.AddAt(int32(page), share*cosine)
			} else if q.scores.At(int32(page)) > 0 {
				q.scores.AddAt(int32(page), share*cosine*readersPart)
			}
		}
		live.Counts.ReadWith(seed, add)
		live.Baskets.WantedWith(seed, add)
	}
}

func readTogether(q *query) {
	seeds := q.seeds()
	for _, seed := range seeds {
		q.engine.Model.Live.Counts.ReadWith(seed, func(page site.PageID, cosine float32) { q.scores.AddAt(int32(page), cosine/float32(len(seeds))) })
	}
}

func popularity(q *query, page site.PageID) float32 {
	if q.byFeedback() {
		return q.engine.Model.Live.Baskets.Popularity(page)
	}
	return q.engine.Model.Live.Counts.Popularity(page)
}

func trend(q *query, page site.PageID) float32 {
	live := q.engine.Model.Live
	z := max(live.Counts.Trend(page), live.Baskets.Trend(page))
	return z / (z + 10)
}

// newness falls with a page's age. A page without a date that has just been added is the newest of all.
func newness(q *query, page site.PageID) float32 {
	e := q.engine
	date := e.dateOf(page)
	if added := e.pages.Added(); date == 0 && slices.Contains(added[max(0, len(added)-maxNewPages):], page) {
		return 1
	}
	if date == 0 || date > q.request.Time+site.Day {
		return 0
	}
	var latest site.Time
	if len(e.newest) > 0 {
		latest = min(e.dateOf(e.newest[0]), q.request.Time)
	}
	return float32(0.5 + math.Atan(float64(date-latest)/float64(30*site.Day))/math.Pi)
}

func recency(q *query, page site.PageID) float32 {
	for i, step := range slices.Backward(q.trail) {
		if step.Page == page {
			return 1 / float32(len(q.trail)-i)
		}
	}
	return 0
}
