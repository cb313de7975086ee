package dashboard

import (
	"slices"

	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/report"
	"example.com/usher/internal/session"
	"example.com/usher/internal/web/dashboard/chart"
)

// The size of a flow diagram: its columns, and the pages in each.
const flowDepth, flowWidth = 4, 6

type navigationPage struct {
	*call
	Segments []report.SegmentCard
	Segment  report.SegmentCard // whose paths are drawn; empty for everyone
	Flow     *chart.Flow

	Page         string
	Surroundings *report.Surroundings // nil for a page that can't be shown
	Around       *chart.Flow

	report.Paths
}

func showNavigation(c *call) error {
	e := c.Engine
	v := navigationPage{call: c, Paths: report.Of(e).Paths(), Page: c.askedPage()}
	v.Segments = report.Of(e).SegmentCards()
	asked := slices.IndexFunc(v.Segments, func(card report.SegmentCard) bool { return card.ID == c.Asked("segment") })
	if asked != segments.None {
		v.Segment = v.Segments[asked]
		v.Segment.Pages = v.Segment.Pages[:min(len(v.Segment.Pages), 6)]
	}
	v.Flow = v.drawStages(report.Of(e).Stages(asked, flowDepth, flowWidth))
	if page, ok := report.Of(e).Find(v.Page); ok && v.Page != "" {
		s := report.Of(e).Surroundings(page, flowWidth)
		v.Surroundings, v.Around = &s, v.drawSurroundings(s)
	}
	return c.render("navigation", v)
}

// AnyAnonymous reports whether the site has views that name nobody, and so belong to no session.
func (v navigationPage) AnyAnonymous() bool {
	return slices.ContainsFunc(v.Engine.Model.Traffic.Sources[:], func(r session.Reports) bool { return r.Anonymous > 0 })
}

// node links to a page's surroundings, and keeps the chosen segment.
func (v navigationPage) node(s report.Stop) chart.Node {
	return chart.Node{Label: label(s.PageName), Hint: s.Page, Value: percent(s.Share), Link: aroundLink(s.Page, v.Segment.ID)}
}

// Links leads to some pages' surroundings, likewise.
func (v navigationPage) Links(pages []report.PageName) (links []chart.Node) {
	for _, page := range pages {
		links = append(links, v.node(report.Stop{PageName: page}))
	}
	return links
}

func (v navigationPage) drawStages(stages []report.Stage) *chart.Flow {
	if len(stages) == 0 {
		return nil
	}
	titles := [flowDepth]string{"First page", "Second", "Third", "Fourth"}
	var columns []chart.Stage
	for i, stage := range stages {
		column := chart.Stage{Title: titles[i], Flows: stage.Flows}
		for _, stop := range stage.Stops {
			column.Nodes = append(column.Nodes, v.node(stop))
		}
		columns = append(columns, column)
	}
	return chart.NewFlow("The first pages of a session", columns, percent)
}

func (v navigationPage) drawSurroundings(s report.Surroundings) *chart.Flow {
	if s.Views == 0 {
		return nil
	}
	from, arriving := v.side("Came from", s.From, "Started here", s.Entries)
	to, leaving := v.side("Went to", s.To, "Left the site", s.Exits)
	page := chart.Stage{Title: "This page", Nodes: []chart.Node{{Label: label(s.PageName)}}}
	for _, share := range arriving {
		page.Flows = append(page.Flows, []float64{share})
	}
	to.Flows = [][]float64{leaving}
	return chart.NewFlow("Where people come from and go", []chart.Stage{from, page, to}, percent)
}

// side lists some pages, all the others as one, and the edge of the site, with their shares.
func (v navigationPage) side(title string, stops []report.Stop, edge string, edgeShare float64) (stage chart.Stage, shares []float64) {
	stage.Title = title
	others := 1 - edgeShare
	for _, stop := range stops {
		stage.Nodes, shares, others = append(stage.Nodes, v.node(stop)), append(shares, stop.Share), others-stop.Share
	}
	add := func(name string, share float64) {
		if share >= 0.001 {
			stage.Nodes, shares = append(stage.Nodes, chart.Node{Label: name, Value: percent(share)}), append(shares, share)
		}
	}
	add("Other pages", others)
	add(edge, edgeShare)
	return stage, shares
}
