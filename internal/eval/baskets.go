package eval

import (
	"context"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model"
	"example.com/usher/internal/model/basket"
	"example.com/usher/internal/model/navigation"
)

// scoreBaskets replays the latest baskets, and picks the method of for_you and of together.
func scoreBaskets(ctx context.Context, e *engine.Engine, v *basket.Validation) (forYou, together model.ListAccuracy) {
	usual, methods := basket.Blend, []basket.Method{basket.BestSellers, basket.Blend}
	if v.Model.Net != nil {
		usual, methods = basket.Ranker, append(methods, basket.Ranker)
	}
	var tests [2][]test // without a cart, and with one
	for query, outcome := range v.Queries(ctx) {
		t := test{Outcome: navigation.Outcome{Later: outcome.Wanted, Person: outcome.Person}}
		for i, pages := range e.ReplayBasket(query, methods) {
			t.results[methods[i]] = result{recommendations: pages, ndcg: gainOf(pages, outcome.Wanted)}
		}
		list := min(len(query.Cart), 1)
		tests[list] = append(tests[list], t)
	}
	pages := coverable(e.Model.Live.Catalogue)
	score := func(tests []test) model.ListAccuracy {
		method, _ := best(ndcg, tests, usual, methods[1:]) // best sellers are only there to compare with
		own, exposure := newScore(tests, method), pages.exposure(resultsOf(tests, ndcg.counts, method), recommendationsOf)
		return model.ListAccuracy{
			Baskets: len(tests), Method: method, NDCG: own.NDCG, Margin: own.NDCGMargin, BestSellers: newScore(tests, basket.BestSellers).NDCG,
			Coverage: exposure.Coverage, TopShare: exposure.TopShare,
		}
	}
	return score(tests[0]), score(tests[1])
}
