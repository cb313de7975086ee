package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"example.com/usher/internal/report"
	"example.com/usher/internal/service"
	"example.com/usher/internal/trainer"
)

func (a *app) learnCommand() *cobra.Command {
	var in inputs
	c := &cobra.Command{
		Use:   "learn [FILE...]",
		Short: "Import, train, and show who visits and how well Usher predicts them",
		RunE: a.makingSite(func(ctx context.Context, s *service.Site, files []string) error {
			imported, importErr := a.importAll(ctx, s, &in, files)
			if len(imported.Files) == 0 {
				return importErr
			}
			if !a.json {
				a.showImport(a.out, imported)
			}
			summary, err := a.train(ctx, s, trainer.Options{})
			if err != nil {
				return errors.Join(importErr, err)
			}
			type result struct {
				importResult `json:",inline"`
				Summary      report.Summary `json:"summary"`
			}
			return errors.Join(importErr, output(a, result{imported, summary}, func(p printer, r result) { a.showSummary(p, r.Summary) }))
		}),
	}
	in.addFlags(c)
	return a.reports(c)
}

func (a *app) trainCommand() *cobra.Command {
	var options trainer.Options
	c := &cobra.Command{
		Use:   "train",
		Short: "Train a new model from the stored data",
		Args:  cobra.NoArgs,
		RunE: a.withSite(func(ctx context.Context, s *service.Site, _ []string) error {
			summary, err := a.train(ctx, s, options)
			if err != nil {
				return err
			}
			return output(a, summary, a.showSummary)
		}),
	}
	c.Flags().BoolVar(&options.Full, "full", false, "fit everything again, even on a large site that has changed little")
	c.Flags().BoolVar(&options.RoundNow, "round", false, "move users between segments now, without waiting for the end of the period")
	return a.reports(c)
}

func (a *app) train(ctx context.Context, s *service.Site, o trainer.Options) (report.Summary, error) {
	began, bar := time.Now(), a.spinner("Training")
	err := s.Trainer.Train(ctx, o)
	if bar.Close(); err != nil {
		return report.Summary{}, err
	}
	m, how := s.Engine().Model, ""
	if m.IsUpdate() {
		how = ", as an update; `usher train --full` fits everything again"
	}
	a.messages.heading("Trained model %d in %.1f s%s", m.Version, time.Since(began).Seconds(), how)
	return report.Of(s.Engine()).Summary(), nil
}
