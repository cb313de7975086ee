package dashboard

import (
	"slices"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/report"
	"example.com/usher/internal/web/dashboard/chart"
)

// shownRows is where the lists of pages, searches and paths are cut.
const shownRows = 10

// A ranking is a table whose rows have a bar behind their names.
type ranking struct {
	Columns []string
	Rows    []rankedRow
}

type rankedRow struct {
	Label, Link string
	Cells       []string
	Strong      bool
	Width       float64

	size float64
}

func newRanking(rows []rankedRow, columns ...string) *ranking {
	if len(rows) == 0 {
		return nil
	}
	largest := 0.0
	for _, row := range rows {
		largest = max(largest, row.size)
	}
	for i := range rows {
		rows[i].Width = chart.Width(rows[i].size, largest)
	}
	return &ranking{columns, rows}
}

func rankPages(e *engine.Engine, pages []traffic.PageCount, counted string) *ranking {
	var rows []rankedRow
	for _, p := range pages {
		if name, ok := report.Of(e).Name(p.Page); ok && len(rows) < shownRows {
			rows = append(rows, rankedRow{Label: label(name), Link: aroundLink(name.Page, ""), Cells: []string{number(p.Count), number(p.People)}, size: float64(p.Count)})
		}
	}
	return newRanking(rows, "Page", counted, "People")
}

func rankTallies(tallies []traffic.Count, of string) *ranking {
	var rows []rankedRow
	for _, t := range tallies[:min(len(tallies), shownRows)] {
		rows = append(rows, rankedRow{Label: t.Name, Cells: []string{number(t.People), number(t.Count)}, size: float64(t.People)})
	}
	return newRanking(rows, of, "People", "Times")
}

// KnownPages are the most viewed pages, which a field for an address offers.
func (c *call) KnownPages() (names []report.PageName) {
	for _, p := range c.Engine.Model.Traffic.Pages {
		if name, ok := report.Of(c.Engine).Name(p.Page); ok {
			names = append(names, name)
		}
	}
	return names
}

// askedPage is the address in the request, or else that of the most viewed page.
func (c *call) askedPage() string {
	if asked := c.Asked("page"); asked != "" {
		return asked
	}
	if known := c.KnownPages(); len(known) > 0 {
		return known[0].Page
	}
	return ""
}

func rankGoals(goals []traffic.Count) *ranking {
	r := rankTallies(goals, "Goal")
	if slices.ContainsFunc(goals, func(goal traffic.Count) bool { return goal.Value != 0 }) {
		r.Columns = append(r.Columns, "Value")
		for i := range r.Rows {
			r.Rows[i].Cells = append(r.Rows[i].Cells, amount(goals[i].Value))
		}
	}
	return r
}
