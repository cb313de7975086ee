package dashboard

import (
	"cmp"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

type sourcesPage struct {
	*call
	Rows   []sourceRow
	Views  viewAccount
	States map[string]ingest.SourceState
	Import ingest.LastImport
}

// A sourceRow is one kind of source of events, as of the training.
type sourceRow struct {
	Name string
	session.Reports
	Latest site.Time // of its events, up to this moment
}

// A viewAccount says what became of the stored views.
type viewAccount struct{ Stored, Robots, OverCap, Twice, Counted int }

var sourceNames = [...]string{site.FromLog: "Access logs", site.FromTable: "Tables and exports", site.FromBackEnd: "Your back end", site.FromBrowser: "The tag"}

func showSources(c *call) error {
	m := c.Engine.Model
	v := sourcesPage{call: c, Views: viewAccount{Robots: m.RobotViews, Counted: m.Traffic.Totals.Views}}
	for source, reports := range m.Traffic.Sources {
		v.Rows = append(v.Rows, sourceRow{sourceNames[source], reports, reports.Last})
		v.Views.Stored, v.Views.OverCap = v.Views.Stored+reports.Views, v.Views.OverCap+reports.OverCap
	}
	v.Views.Twice = v.Views.Stored - v.Views.Robots - v.Views.OverCap - v.Views.Counted
	events, eventsErr := c.Site.LatestEvents(c.ctx)
	for _, e := range events {
		v.Rows[e.Source].Latest = max(v.Rows[e.Source].Latest, e.Time)
	}
	var statesErr, importErr error
	v.States, statesErr = c.Site.Ingest.SourceStates(c.ctx)
	v.Import, importErr = c.Site.Ingest.LastImport(c.ctx)
	if err := cmp.Or(eventsErr, statesErr, importErr); err != nil {
		return err
	}
	return c.render("sources", v)
}
