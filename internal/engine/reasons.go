package engine

import (
	"cmp"
	"fmt"

	"example.com/usher/internal/model/navigation"
)

// A reason says why a page is on a list: to the visitor, and with all the evidence to the owner.
type reason struct {
	forVisitor func(*query, item) string
	forOwner   func(*query, item) []string // may be nil
}

var (
	featured        = saying("Featured", "it is pinned by the setting content.pin")
	newAndSimilar   = saying("New, and similar to this page", "it is new, and its text is like this page's")
	askedFor        = saying("More from this site", "")
	reachedFromHere = saying("Often reached from here", "")

	fromCategory     = reason{forVisitor: func(q *query, it item) string { return "From " + q.engine.categories.List()[it.detail].Name }}
	searchedByOthers = reason{forVisitor: func(q *query, _ item) string { return "Others searched for “" + q.words + "”" }}

	ranked = reason{
		func(q *query, it item) string { return q.ranking.ForVisitor(q.ranking.Index(it.page)) },
		func(q *query, it item) []string {
			return append(q.ranking.Explain(q.ranking.Index(it.page), navigation.Interest), explainScore(q, it)...)
		},
	}
	forBasket = reason{
		func(q *query, it item) string {
			return cmp.Or(append(q.products.Reasons(it.page), "More from this site")...)
		},
		func(q *query, it item) []string { return append(q.products.Reasons(it.page), explainScore(q, it)...) },
	}
	byFormula = reason{describeMatch, explainScore}
)

// saying is a reason that is always the same.
func saying(visitor, owner string) *reason {
	r := &reason{forVisitor: func(*query, item) string { return visitor }}
	if owner != "" {
		r.forOwner = func(*query, item) []string { return []string{owner} }
	}
	return r
}

func describeMatch(q *query, it item) string {
	switch match := q.match(it.page); {
	case match.ByPage >= match.ByInterest:
		return "Similar to this page"
	case match.Borrowed:
		return "Liked by people with your interests"
	case match.Category >= 0:
		return "For your interest in " + q.engine.categories.List()[match.Category].Name
	}
	return "Similar to what you have read"
}

// explainScore gives what the formula and the owner added to a score.
func explainScore(q *query, it item) (why []string) {
	if match := q.match(it.page); match != nil {
		if match.ByPage > 0 {
			why = append(why, fmt.Sprintf("its text has a similarity of %.2f to this page's", match.ByPage))
		}
		if match.ByInterest > 0 {
			why = append(why, fmt.Sprintf("its text has a similarity of %.2f to this visitor's interests", match.ByInterest))
		}
	}
	if factor := q.overrides.factor(q.pages.address(it.page)); factor != 1 {
		why = append(why, fmt.Sprintf("a boost in the settings multiplied its score by %g", factor))
	}
	return why
}
