package eval

import (
	"context"
	"slices"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model"
	"example.com/usher/internal/model/basket"
	"example.com/usher/internal/model/navigation"
)

// scoreBaskets replays the latest baskets, and picks the method of for_you and of together.
func scoreBaskets(ctx context.Context, e *engine.Engine, v *basket.Validation) (forYou, together model.ListAccuracy) {
	methods := []basket.Method{basket.Blend, basket.BestSellers}
	if v.Model.Net != nil {
		methods = append(methods, basket.Ranker)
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
	return bestForBaskets(tests[0], methods, pages), bestForBaskets(tests[1], methods, pages)
}

// bestForBaskets keeps to the method that uses all the evidence, unless another is better beyond the margin of error.
func bestForBaskets(tests []test, methods []basket.Method, pages pageSet) (a model.ListAccuracy) {
	mean := func(method basket.Method) (mean, margin float64) {
		return average(tests, (*test).readOn, func(t *test) float64 { return float64(t.results[method].ndcg) })
	}
	if slices.Contains(methods, basket.Ranker) {
		a.Method = basket.Ranker
		if gain, margin := average(tests, (*test).readOn, func(t *test) float64 {
			return float64(t.results[basket.Blend].ndcg - t.results[basket.Ranker].ndcg)
		}); gain > margin {
			a.Method = basket.Blend
		}
	}
	a.Baskets = len(tests)
	a.NDCG, a.Margin = mean(a.Method)
	a.BestSellers, _ = mean(basket.BestSellers)
	exposure := pages.exposure(resultsOf(tests, (*test).readOn, navigation.Method(a.Method)), recommendationsOf)
	a.Coverage, a.TopShare = exposure.Coverage, exposure.TopShare
	return a
}
