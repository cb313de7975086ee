package dashboard

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/usher/internal/model"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/dashboard/chart"
)

type overviewPage struct {
	*call
	report.Summary
	Days    int // that the chart is cut to; 0 for all
	Spans   []int
	Traffic *chart.Plot

	Pages, Entries, Methods, Slots, Goals, Audience, Baskets *ranking

	Holdout holdoutCard
}

func showOverview(c *call) (err error) {
	a := c.Engine.Model.Traffic
	v := overviewPage{call: c, Summary: report.Of(c.Engine).Summary()}
	for _, days := range []int{7, 30, 90} {
		if len(a.Days) > days+1 {
			v.Spans = append(v.Spans, days)
			if c.Asked("days") == number(days) {
				v.Days = days
			}
		}
	}
	v.Traffic = plotTraffic(a, v.Days)
	v.Pages, v.Entries = rankPages(c.Engine, a.Pages, "Views"), rankPages(c.Engine, a.Entries, "Sessions")
	v.Methods, v.Slots, v.Goals, v.Audience = rankMethods(v.Accuracy.Rows), rankSlots(a.Slots), rankGoals(a.Goals), rankSegments(v.Segments, v.Unplaced)
	v.Baskets = rankBaskets(v.Orders)
	if v.Holdout, err = c.holdout(); err != nil {
		return err
	}
	return c.render("overview", v)
}

// Active is true of a site with views, and of a shop that has only its orders.
func (v overviewPage) Active() bool { return v.Traffic != nil || v.Orders.Any() }

// Dates are those of the first and the last view. A shop's take in its orders, which may begin long before its views.
func (v overviewPage) Dates() string {
	first, last := v.Totals.Start, v.Totals.End
	for _, source := range v.Engine.Model.Traffic.Sources {
		if v.Orders.Any() && source.Events > 0 {
			first, last = min(cmp.Or(first, source.First), source.First), max(last, source.Last)
		}
	}
	dates := strings.Join(slices.Compact([]string{date(first), date(last)}), " to ")
	if since := date(v.Totals.Start); v.Totals.Views > 0 && since != date(first) {
		dates += " (views since " + since + ")"
	}
	return dates
}

// Sorted counts the people who are in a segment or in none.
func (v overviewPage) Sorted() (people int) {
	for _, s := range v.Segments {
		people += s.Size
	}
	for _, g := range v.Unplaced {
		people += g.Size
	}
	return people
}

// PagesPerSession counts steps, so a page that is loaded again counts once.
func (v overviewPage) PagesPerSession() string {
	m := v.Engine.Model
	return fmt.Sprintf("%.2f", float64(m.Steps)/float64(max(m.Sessions, 1)))
}

// Consent is of the views that the tag reported.
func (v overviewPage) Consent() consent {
	tag := v.Engine.Model.Traffic.Sources[site.FromBrowser]
	return consent{tag.Views, tag.Views - tag.Anonymous}
}

// Took is how long the model took to train.
func (v overviewPage) Took() string { return fmt.Sprintf("%.1f s", float64(v.Engine.Model.Took)/1000) }

// maxPoints is the most periods that the traffic chart tells apart.
const maxPoints = 200

// plotTraffic draws the latest days, or all for 0: by the hour where they are few, and by weeks where many.
// The latest period is whole, and the first has what is left over.
func plotTraffic(a *traffic.Model, days int) *chart.Plot {
	periods, each, unit, layout := a.Days, 1, "per day", "2 Jan"
	switch {
	case len(a.Hours) > 0:
		if periods, unit, layout = a.Hours, "per hour", "15:04"; len(a.Days) > 1 {
			layout = "Mon 15:04"
		}
	case days > 0:
		periods = periods[len(periods)-days:]
	case len(periods) > maxPoints:
		weeks := (len(periods) + 7*maxPoints - 1) / (7 * maxPoints)
		each, unit, layout = 7*weeks, "per week", "2 Jan 2006"
		if weeks > 1 {
			unit = "per " + number(weeks) + " weeks"
		}
	}
	if len(periods) == 0 {
		return nil
	}
	l := chart.Lines{Title: "Traffic", Across: "From", Counts: true, Format: func(x float64) string { return number(int(x)) }}
	views, sessions := chart.Series{Name: "Views " + unit}, chart.Series{Name: "Sessions"}
	for from, to := 0, (len(periods)-1)%each+1; from < len(periods); from, to = to, to+each {
		run := periods[from:to]
		var sum traffic.Traffic
		for _, t := range run {
			sum.Views, sum.Sessions = sum.Views+t.Views, sum.Sessions+t.Sessions
		}
		l.Labels = append(l.Labels, run[0].Start.UTC().Format(layout))
		views.Values, sessions.Values = append(views.Values, float64(sum.Views)), append(sessions.Values, float64(sum.Sessions))
	}
	l.Series = []chart.Series{views, sessions}
	return l.Plot()
}

func rankMethods(scores []model.Score) *ranking {
	var rows []rankedRow
	for i, s := range scores {
		rows = append(rows, rankedRow{
			Label: capital(s.Name), Strong: i == 0, size: s.Hit3,
			Cells: []string{percent(s.Hit3), percent(s.Hit1), fmt.Sprintf("%.3f", s.MRR)},
		})
	}
	return newRanking(rows, "Method", "Top 3", "First", "MRR")
}

func rankBaskets(o model.Orders) *ranking {
	const fewestBaskets = 30
	var rows []rankedRow
	add := func(list string, a model.ListAccuracy) {
		if a.Baskets >= fewestBaskets {
			rows = append(rows, rankedRow{Label: list + ": " + listContents[list], size: a.NDCG, Cells: []string{fmt.Sprintf("%.3f", a.NDCG), fmt.Sprintf("%.3f", a.BestSellers)}})
		}
	}
	add("for_you", o.ForYou)
	add("together", o.Together)
	return newRanking(rows, "List", "Usher", "Best sellers")
}

func rankSlots(slots []traffic.Slot) *ranking {
	var rows []rankedRow
	for _, s := range slots[:min(len(slots), shownRows)] {
		rows = append(rows, rankedRow{
			Label: cmp.Or(s.Name, "(unnamed)"), size: s.ClickRate(),
			Cells: []string{number(s.Impressions), number(s.Clicks), percent(s.ClickRate())}, Link: "lists",
		})
	}
	return newRanking(rows, "List", "Shown", "Clicks", "Rate")
}

func rankSegments(cards []report.SegmentCard, unplaced []segments.Unplaced) *ranking {
	var rows []rankedRow
	for _, s := range cards {
		rows = append(rows, rankedRow{Label: s.Name, Link: "segments#" + s.ID, size: s.Share, Cells: []string{number(s.Size), percent(s.Share)}})
	}
	var rest segments.Group
	for _, g := range unplaced {
		rest.Size, rest.Share = rest.Size+g.Size, rest.Share+g.Share
	}
	if len(cards) > 0 && rest.Size > 0 {
		rows = append(rows, rankedRow{Label: "In no segment", Link: "segments#none", size: rest.Share, Cells: []string{number(rest.Size), percent(rest.Share)}})
	}
	return newRanking(rows, "Segment", "People", "Share")
}

func train(c *call) (string, error) {
	if !c.Trains {
		return "", site.Errorf(site.ErrInvalid, "this node only serves; run `%s`", c.Command("train"))
	}
	c.Site.Trainer.Request()
	return "overview#model", nil
}

// trainingState answers the script that reloads a page once that has changed.
func trainingState(c *call) error {
	io.WriteString(c.w, c.TrainingState())
	return nil
}

// TrainingState changes when a training begins or ends, and with each new model.
func (c *call) TrainingState() string { return fmt.Sprint(c.Engine.Model.Version, c.Training.Running) }
