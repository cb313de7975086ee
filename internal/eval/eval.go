// Package eval replays held-out traffic through the engine, so that what is scored is what is served.
// Train does so for a site's latest clicks, and a Protocol for a whole data set.
package eval

import (
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model"
	"example.com/usher/internal/model/basket"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/site"
)

// An Evaluation is a model's accuracy, with how far its stated chances can be trusted.
type Evaluation struct {
	model.Accuracy
	Calibration      []Bin      `json:"calibration"`       // of the likeliest next page; empty bins are left out
	CalibrationError float64    `json:"calibration_error"` // the mean gap between stated and actual
	Prefetch         []Prefetch `json:"prefetch"`

	Exposure []MethodExposure `json:"exposure"` // for each of Rows
	Orders   model.Orders     `json:"orders"`
}

// Train trains a model, and gives each list the method that does best on the latest clicks by that list's own measure.
func Train(ctx context.Context, in model.Input) (*model.Model, Evaluation, error) {
	var e Evaluation
	settings := in.Settings // the rest of the input is large, and must not outlast its use
	in.Choose = func(ctx context.Context, earlier *model.Model, v *navigation.Validation) (model.Methods, model.Accuracy, error) {
		methods := []navigation.Method{navigation.Popularity, navigation.Chain, navigation.Likeliest, navigation.Mixture, navigation.Blend}
		if earlier.Navigation.Net != nil {
			methods = append(methods, navigation.Ranker)
		}
		if earlier.Live.Catalogue.Size() > 0 || settings.Content.Method == site.Formula {
			methods = append(methods, navigation.Formula)
		}
		tests := replay(ctx, engine.New(earlier, &settings), v, methods)
		chosen := e.choose(tests, methods, &settings, v.Enough)
		e.score(tests, chosen, coverable(earlier.Live.Catalogue), &settings)
		return chosen, e.Accuracy, ctx.Err()
	}
	in.ChooseForBaskets = func(ctx context.Context, earlier *model.Model, v *basket.Validation) (forYou, together model.ListAccuracy, err error) {
		forYou, together = scoreBaskets(ctx, engine.New(earlier, &settings), v)
		return forYou, together, ctx.Err()
	}
	m, err := model.Train(ctx, in)
	if err == nil {
		e.Orders = m.Orders
	}
	return m, e, err
}

func replay(ctx context.Context, e *engine.Engine, v *navigation.Validation, methods []navigation.Method) (tests []test) {
	for query, outcome := range v.Queries(ctx) {
		t := test{Outcome: outcome}
		for i, lists := range e.Replay(query, methods) {
			t.results[methods[i]] = judge(lists, outcome)
		}
		tests = append(tests, t)
	}
	return tests
}

// A measure judges one list.
type measure struct {
	counts func(*test) bool
	value  func(result) float64
}

var (
	mrr  = measure{(*test).clicked, result.reciprocal}
	ndcg = measure{(*test).readOn, func(r result) float64 { return float64(r.ndcg) }}
)

// choose settles what ranks each list, and says why.
func (e *Evaluation) choose(tests []test, methods []navigation.Method, s *site.Settings, enough bool) (chosen model.Methods) {
	// A ranker that never got a click right can only have learned to distrust the counts.
	usual := func(m measure) navigation.Method {
		if slices.ContainsFunc(resultsOf(tests, m.counts, navigation.Ranker), func(r result) bool { return m.value(r) > 0 }) {
			return navigation.Ranker
		}
		return navigation.Blend
	}
	e.Why = fmt.Sprintf("there are too few clicks from one page to another to learn a ranker and test it; that takes about %d", navigation.ClicksToLearn)
	if e.RecommendationsWhy = e.Why; enough {
		chosen.Recommendations, e.RecommendationsWhy = best(ndcg, tests, usual(ndcg), methods)
	}
	if len(resultsOf(tests, mrr.counts, methods[0])) >= navigation.LeastClicks {
		chosen.Next, e.Why = best(mrr, tests, usual(mrr), methods)
	}
	const asked = "the settings ask for it"
	if method, ok := map[string]navigation.Method{site.Mixture: navigation.Mixture, site.Likeliest: navigation.Likeliest}[s.Navigation.Method]; ok {
		chosen.Next, e.Why = method, asked
	}
	if s.Content.Method == site.Formula {
		chosen.Recommendations, e.RecommendationsWhy = navigation.Formula, asked
	}
	e.Method, e.RecommendationsMethod = chosen.Next.String(), chosen.Recommendations.String()
	return chosen
}

// best keeps to the usual method, which uses all the evidence, unless another is better beyond the margin of error.
func best[M method](m measure, tests []test, usual M, methods []M) (_ M, why string) {
	rival, gain, margin := usual, math.Inf(-1), 0.0
	for _, method := range methods {
		g, e := average(tests, m.counts, func(t *test) float64 { return m.value(t.results[method]) - m.value(t.results[usual]) })
		if method != usual && g > gain {
			rival, gain, margin = method, g, e
		}
	}
	switch {
	case gain > margin:
		return rival, "it did better than the " + usual.String() + " on the latest clicks"
	case -gain > margin:
		return usual, "it did better than every simple method on the latest clicks"
	}
	return usual, "no simple method did clearly better on the latest clicks"
}

func (e *Evaluation) score(tests []test, chosen model.Methods, pages pageSet, s *site.Settings) {
	clicks := resultsOf(tests, mrr.counts, chosen.Next)
	if e.Clicks = len(clicks); e.Clicks == 0 {
		return
	}
	usher, recommended := newScore(tests, chosen.Next), newScore(tests, chosen.Recommendations)
	usher.Name, usher.NDCG, usher.NDCGMargin = "Usher", recommended.NDCG, recommended.NDCGMargin
	addRow := func(row model.Score, next, recommendations navigation.Method) {
		e.Rows = append(e.Rows, row)
		e.Exposure = append(e.Exposure, MethodExposure{
			Name:            row.Name,
			Next:            pages.exposure(resultsOf(tests, mrr.counts, next), nextOf),
			Recommendations: pages.exposure(resultsOf(tests, ndcg.counts, recommendations), recommendationsOf),
		})
	}
	addRow(usher, chosen.Next, chosen.Recommendations)
	for _, method := range []navigation.Method{navigation.Popularity, navigation.Chain, navigation.Likeliest, navigation.Mixture} {
		addRow(newScore(tests, method), method, method)
	}
	e.Calibration, e.CalibrationError = calibrate(clicks)
	thresholds := []float64{0.05, 0.1, 0.2, 0.3, 0.5, s.Navigation.Prefetch}
	slices.Sort(thresholds)
	for _, threshold := range slices.Compact(thresholds) {
		p := tryPrefetch(tests, chosen.Next, threshold)
		p.Current = threshold == s.Navigation.Prefetch
		e.Prefetch = append(e.Prefetch, p)
	}
}
