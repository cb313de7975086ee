package engine

import (
	"slices"

	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/site"
)

func byChanceOfNext(q *query) {
	r := q.rank()
	r.Rate()
	for i := range q.items {
		if chance := r.Ratings[r.Index(q.items[i].page)].Next; chance >= 1e-6 {
			q.items[i].score = chance
		}
	}
}

// byInterest blends the ranker's view of each page with the formula's, and applies the owner's boosts.
func byInterest(q *query) {
	r, share, e := q.rank(), q.formulaShare(), q.engine
	r.Rate()
	for i := range q.items {
		it := &q.items[i]
		if it.tier != ordinary {
			continue
		}
		it.score = (1 - share) * r.Ratings[r.Index(it.page)].Interest
		if match := q.match(it.page); match != nil {
			if share*match.Score > it.score {
				it.reason = &byFormula
			}
			it.score += share * match.Score
		}
		if len(e.overrides.boosts) > 0 {
			it.score *= e.overrides.factor(q.pages.address(it.page))
		}
		// A directory resembles all that it lists, so it comes only where no article does.
		if e.pages.Page(it.page).Kind == site.Directory {
			it.tier = fallback
		}
	}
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
	if views := q.engine.Model.Live.Counts.Views(q.page); q.method == navigation.Blend || views < 1 {
		share = float32(trustedViews / (trustedViews + views))
	}
	if len(q.interests) > 0 {
		share = max(share, 0.5)
	}
	return min(share, 0.99) // so that popular pages can fill a short list
}
