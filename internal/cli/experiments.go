package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/usher/internal/experiment"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
)

func (a *app) experimentsCommand() *cobra.Command {
	return a.reports(&cobra.Command{
		Use:   "experiments [NAME]",
		Short: "Show the results of campaigns, hold-outs and mailings, whether running or ended",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.withSite(func(ctx context.Context, s *service.Site, args []string) error {
			results, err := a.results(ctx, s)
			if err != nil {
				return err
			}
			if len(args) > 0 {
				if results = slices.DeleteFunc(results, func(r experiment.Result) bool { return r.Name != args[0] }); len(results) == 0 {
					return site.Errorf(site.ErrNotFound, "the site has had no experiment %q", args[0])
				}
			}
			return output(a, results, func(p printer, results []experiment.Result) {
				if len(results) == 0 {
					p.paragraph("The site has had no experiment. To start one, add a campaign to the settings, or set holdout.share to measure Usher's own effect.")
				}
				for _, r := range results {
					showResult(p, r)
				}
			})
		}),
	})
}

func (a *app) results(ctx context.Context, s *service.Site) ([]experiment.Result, error) {
	if err := s.Load(ctx); err != nil {
		return nil, err
	}
	return s.Experiments.Results(ctx)
}

func showResult(p printer, r experiment.Result) {
	period := "running since " + r.Since.Format(time.DateOnly)
	if !r.Ended.IsZero() {
		period = "from " + r.Since.Format(time.DateOnly) + ", ended " + r.Ended.Format(time.DateOnly)
	}
	p.heading("%s, %s", r.Title(), period)
	p.paragraph(r.Verdict)
	if r.Adaptive {
		rows := [][]string{{"variant", "people", "all that they earned"}}
		for _, g := range r.Groups {
			rows = append(rows, []string{g.Name, number(g.People), r.Earned(g)})
		}
		p.table("lrl", rows...)
		p.line("The split is adaptive, so the comparison uses only the tenth of people who are split evenly:")
	}
	rows := [][]string{{"", "", "people", "mean", "difference", ""}}
	for _, m := range r.Measures {
		name := m.Name
		if m.Primary && r.Goal != "" {
			name += " (primary)"
		}
		rows = append(rows, measureRows(name, m)...)
	}
	if len(rows) > 1 && r.People > 0 {
		p.table("llrrrl", rows...)
	}
	if r.Anonymous > 0 {
		p.line("Not counted: %s by visitors without an id.", count(r.Anonymous, "view", "views"))
	}
	if len(r.Segments) > 0 {
		p.line("By segment, for %s. This is exploratory: it shows what to test next, and proves nothing.", r.Segments[0].Measure.Name)
		rows = rows[:1]
		for _, s := range r.Segments {
			lines := measureRows(s.Name, s.Measure)
			for i, share := range s.Shares {
				lines[i][1] += fmt.Sprintf(" (now gets %.0f%%)", 100*share)
			}
			rows = append(rows, lines...)
		}
		p.table("llrrrl", rows...)
	}
}

func measureRows(name string, m experiment.Measure) (rows [][]string) {
	for _, v := range m.Values {
		rows, name = append(rows, []string{name, v.Group, number(v.People), m.Unit.Format(v.Mean), m.Unit.FormatRange(v.Difference), string(v.Finding)}), ""
	}
	return rows
}

func (a *app) audiencesCommand() *cobra.Command {
	return a.reports(&cobra.Command{
		Use: "audiences", Short: "Show each audience with its size", Args: cobra.NoArgs,
		RunE: a.withSite(func(ctx context.Context, s *service.Site, _ []string) error {
			if err := s.Load(ctx); err != nil {
				return err
			}
			sizes, err := s.AudienceSizes(ctx)
			if err != nil {
				return err
			}
			return output(a, sizes, func(p printer, sizes map[string]service.AudienceSize) {
				if len(sizes) == 0 {
					p.paragraph("The site has no audience. `usher settings show` has an example.")
					return
				}
				rows := [][]string{{"audience", "users", "visitors", "rule"}}
				for _, name := range slices.Sorted(maps.Keys(sizes)) {
					size, about := sizes[name], map[bool]string{true: "about "}[sizes[name].Estimated]
					rows = append(rows, []string{name, about + number(size.Users), about + number(size.Visitors), s.Engine().Settings.Audiences[name]})
				}
				p.table("lrrl", rows...)
			})
		}),
	})
}

func (a *app) exportAudienceCommand() *cobra.Command {
	return &cobra.Command{
		Use: "audience NAME", Short: "The users who are in an audience", Args: cobra.ExactArgs(1),
		RunE: a.withSite(func(ctx context.Context, s *service.Site, args []string) error {
			if err := s.Load(ctx); err != nil {
				return err
			}
			return s.Export.Audience(ctx, a.out.data(), args[0])
		}),
	}
}
