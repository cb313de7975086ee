package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/usher/internal/eval"
	"example.com/usher/internal/experiment"
	"example.com/usher/internal/service"
)

type evalResult struct {
	eval.Evaluation `json:",inline"`
	Holdout         *experiment.Result `json:"holdout"` // the latest, even if it has ended
}

func (a *app) evalCommand() *cobra.Command {
	var files evalFiles
	evalSite := a.withSite(func(ctx context.Context, s *service.Site, _ []string) error {
		bar := a.spinner("Replaying")
		evaluation, err := s.Trainer.Evaluate(ctx)
		if bar.Close(); err != nil {
			return err
		}
		results, err := a.results(ctx, s)
		if err != nil {
			return err
		}
		return output(a, evalResult{evaluation, experiment.LatestHoldout(results)}, showEvaluation)
	})
	c := &cobra.Command{
		Use:   "eval [FILE...]",
		Short: "Score Usher beside simpler methods, on the site's latest traffic or on files",
		Long: `Without files, replay the site's latest traffic beside simpler methods, and show the hold-out's result.
With files, import them into a temporary database, train on a part and score the rest. Your own database is not opened.`,
		RunE: func(c *cobra.Command, args []string) error {
			if len(args)+len(files.forms)+len(files.pages)+len(files.users)+len(files.protocols) > 0 || files.updated {
				return a.evalFiles(c.Context(), &files, args)
			}
			return evalSite(c, args)
		},
	}
	files.addFlags(c)
	return a.reports(c)
}

func showEvaluation(p printer, r evalResult) {
	if r.Clicks == 0 && r.Orders.ForYou.Baskets < telling {
		p.line("There are too few clicks to set some aside for a test. Import more traffic.")
	}
	if r.Clicks > 0 {
		showAccuracy(p, r.Accuracy)

		p.heading("Variety: the share of pages that were ever listed (coverage), and of lists that held the most listed page (top share)")
		rows := [][]string{{"", "next: coverage", "top share", "recommendations: coverage", "top share"}}
		for _, e := range r.Exposure {
			rows = append(rows, []string{e.Name, percent(e.Next.Coverage), percent(e.Next.TopShare), percent(e.Recommendations.Coverage), percent(e.Recommendations.TopShare)})
		}
		p.table("l", rows...)

		p.heading("Calibration: the first page's probability is off by %.3f on average", r.CalibrationError)
		rows = [][]string{{"probability", "clicks", "mean probability", "was right"}}
		for _, bin := range r.Calibration {
			rows = append(rows, []string{fmt.Sprintf("%.1f to %.1f", bin.From, bin.To), number(bin.Clicks), percent(bin.Stated), percent(bin.Actual)})
		}
		p.table("l", rows...)

		p.heading("Prefetch at each threshold (a fetch is also wasted if the visitor leaves the site)")
		rows = [][]string{{"threshold", "clicks caught", "fetches wasted", "fetches a view", ""}}
		for _, f := range r.Prefetch {
			row := []string{fmt.Sprintf("%.2f", f.Threshold), percent(f.Caught), percent(f.Wasted), fmt.Sprintf("%.2f", f.PerView), ""}
			if f.Current {
				row[4] = "← navigation.prefetch"
			}
			rows = append(rows, row)
		}
		p.table("rrrrl", rows...)
	}
	showOrders(p, r.Orders)
	if r.Holdout != nil {
		showResult(p, *r.Holdout)
	} else {
		p.heading("Hold-out")
		p.paragraph("No hold-out is running, so Usher's effect is not being measured.")
	}
}
