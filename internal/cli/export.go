package cli

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
)

func (a *app) exportCommand() *cobra.Command {
	var person site.Person
	personal := &cobra.Command{
		Use: "person", Short: "All that is held on one user or visitor, as JSON", Args: cobra.NoArgs,
		RunE: a.withSite(func(ctx context.Context, s *service.Site, _ []string) error {
			if err := a.load(ctx, s); err != nil {
				return err
			}
			held, err := s.AsOwner().PersonalData(ctx, person)
			if err != nil {
				return err
			}
			a.json = true
			return output(a, held, nil)
		}),
	}
	addPersonFlags(personal, &person)
	return parent("export", "Write events, users, segments, audiences, recommendations or one person's data",
		&cobra.Command{
			Use: "events", Short: "Every event, oldest first", Args: cobra.NoArgs,
			RunE: a.withSite(func(ctx context.Context, s *service.Site, _ []string) error {
				return s.Export.Events(ctx, a.out.data())
			}),
		},
		&cobra.Command{
			Use: "users", Short: "Every registration", Args: cobra.NoArgs,
			RunE: a.withSite(func(ctx context.Context, s *service.Site, _ []string) error { return s.Export.Users(ctx, a.out.data()) }),
		},
		&cobra.Command{
			Use: "segments", Short: "Each user's initial class and segment", Args: cobra.NoArgs,
			RunE: a.withModel(func(ctx context.Context, s *service.Site, _ []string) error {
				a.explainSegmentsExport(s.Engine().Model)
				return s.Export.Segments(ctx, a.out.data(), "")
			}),
		},
		a.exportAudienceCommand(), a.exportRecommendationsCommand(), personal,
	)
}

func addPersonFlags(c *cobra.Command, p *site.Person) {
	c.Flags().StringVar(&p.User, "user", "", "the user's `id`")
	c.Flags().StringVar(&p.Visitor, "visitor", "", "the visitor's `id`")
	c.MarkFlagsOneRequired("user", "visitor")
	c.MarkFlagsMutuallyExclusive("user", "visitor")
}
