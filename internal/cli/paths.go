package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"example.com/usher/internal/report"
	"example.com/usher/internal/service"
)

func (a *app) pathsCommand() *cobra.Command {
	return a.reports(&cobra.Command{
		Use:   "paths",
		Short: "Show the most frequent paths and groups of pages, and propose index pages",
		Args:  cobra.NoArgs,
		RunE: a.withModel(func(_ context.Context, s *service.Site, _ []string) error {
			return output(a, report.Of(s.Engine()).Paths(), showPaths)
		}),
	})
}

func showPaths(p printer, paths report.Paths) {
	patterns := func(title, between string, list []report.PagePattern) {
		p.heading("%s", title)
		rows := [][]string{{"sessions", "share", "pages"}}
		for _, pattern := range list {
			rows = append(rows, []string{number(pattern.Sessions), percent(pattern.Share), addresses(pattern.Pages, len(pattern.Pages), between)})
		}
		if len(list) == 0 {
			rows = [][]string{{"None occurs in enough sessions."}}
		}
		p.table("rrl", rows...)
	}
	if !paths.Since.IsZero() {
		p.line("In the sessions since %s UTC.", paths.Since.Format(time.DateTime))
	}
	patterns("Frequent paths", " → ", paths.Forward)
	patterns("Pages viewed together", " + ", paths.Groups)
	p.heading("Proposed index pages: visited together, yet not linked to each other")
	for i, index := range paths.IndexPages {
		p.line("  %d.", i+1)
		for _, page := range index.Pages {
			p.line("    %s  %s", page.Page, page.Title)
		}
	}
	if len(paths.IndexPages) == 0 {
		p.line("  None.")
	}
}
