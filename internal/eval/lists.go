package eval

import (
	"context"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/site"
)

const listLength = 10

// A comparison puts the same queries to Usher and the baselines, and judges both lists of each answer.
type comparison struct {
	usher     *server
	baselines *baselines // or nil
	methods   []string

	pages     *site.PageIndex
	catalogue pageSet

	next, recommendations [][]result // by method
}

// compare trains every method on the past.
func (d *Dataset) compare(ctx context.Context, past []site.Event, withBaselines bool) (_ *comparison, err error) {
	c := &comparison{methods: []string{"Usher"}, pages: site.NewPageIndex()}
	if c.usher, err = d.serve(ctx, past, formHistories{}); err != nil {
		return nil, err
	}
	for i := range d.Pages {
		if d.Pages[i].InCatalogue() {
			c.pages.Add(d.Pages[i].URL)
		}
	}
	if c.pages.Len() == 0 {
		for i := range d.Events {
			if e := &d.Events[i]; isView(e) || e.Type.IsFeedback() {
				c.pages.Add(d.Events[i].Page)
			}
		}
	}
	size := c.pages.Len()
	c.catalogue = pageSet{size, func(page site.PageID) bool { return int(page) < size }}

	if withBaselines && len(past) > 0 {
		c.baselines = newBaselines(d.Events[0].Time, d.Events[len(d.Events)-1].Time)
		for _, b := range c.baselines.all {
			c.methods = append(c.methods, b.name)
		}
		for i := range past {
			c.teachBaselines(&past[i])
		}
	}
	c.next, c.recommendations = make([][]result, len(c.methods)), make([][]result, len(c.methods))
	return c, nil
}

// isView reports whether an event is a view by somebody.
func isView(e *site.Event) bool { return e.Type == site.View && !e.Nobody() }

// observe lets every method learn from an event.
func (c *comparison) observe(e *site.Event) {
	c.usher.observe(e)
	c.teachBaselines(e)
}

func (c *comparison) teachBaselines(e *site.Event) {
	if c.baselines != nil && isView(e) {
		c.baselines.observe(e.Key(), e.Time, c.pages.Add(e.Page))
	}
}

// ask judges the answers at a view, which need not have been observed. A list of which nothing is wanted is not judged.
func (c *comparison) ask(view *site.Event, wantedNext, wantedRecommendations []site.PageID) error {
	answer, err := c.usher.personalize(view)
	if err != nil {
		return err
	}
	var usher engine.Lists
	for _, p := range answer.Next {
		usher.Next = append(usher.Next, site.ScoredPage{Page: c.pages.Add(p.Page), Score: float32(p.Probability)})
	}
	for _, p := range answer.Recommendations {
		usher.Recommendations = append(usher.Recommendations, site.ScoredPage{Page: c.pages.Add(p.Page)})
	}
	answers := []engine.Lists{usher}
	if c.baselines != nil {
		answers = append(answers, c.baselines.answers(view.Key(), view.Time, c.pages.Add(view.Page))...)
	}
	for i, lists := range answers {
		if len(wantedNext) > 0 {
			c.next[i] = append(c.next[i], judgeList(lists.Next, wantedNext))
		}
		if len(wantedRecommendations) > 0 {
			c.recommendations[i] = append(c.recommendations[i], judgeList(lists.Recommendations, wantedRecommendations))
		}
	}
	return nil
}

// judgeList takes one list for both of an answer's, so that every measure applies to it.
func judgeList(list []site.ScoredPage, wanted []site.PageID) result {
	return judge(engine.Lists{Next: list, Recommendations: list}, navigation.Outcome{Next: wanted[0], Later: wanted})
}

// table scores one list by the given columns, and by its exposure.
func (c *comparison) table(name, task string, results [][]result, columns ...column[result]) Table {
	return tabulate(name, task, c.methods, results, c.withExposure(columns...)...)
}

func (c *comparison) withExposure(columns ...column[result]) []column[result] {
	exposure := func(results []result) Exposure { return c.catalogue.exposure(results, nextOf) }
	return append(columns,
		column[result]{"coverage", func(results []result) (float64, bool) { return exposure(results).Coverage, true }},
		column[result]{"top_share", func(results []result) (float64, bool) { return exposure(results).TopShare, true }},
	)
}

var (
	hitAt1   = meanOf("hit@1", func(r result) float64 { return r.within(1) })
	hitAt3   = meanOf("hit@3", func(r result) float64 { return r.within(3) })
	hitAt10  = meanOf("hit@10", func(r result) float64 { return r.within(10) })
	mrrAt10  = meanOf("mrr@10", mrr.value)
	ndcgAt10 = meanOf("ndcg@10", ndcg.value)

	// Only Usher states chances.
	calibrationError = column[result]{"calibration", func(results []result) (float64, bool) {
		bins, gap := calibrate(results)
		return gap, len(bins) > 0 && bins[len(bins)-1].Stated > 0
	}}
)
