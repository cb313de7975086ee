package cli

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
)

func (a *app) eraseCommand() *cobra.Command {
	var person site.Person
	c := &cobra.Command{
		Use:   "erase --user ID | --visitor ID",
		Short: "Erase a person for good, and train a model without them",
		Args:  cobra.NoArgs,
		RunE: a.withSite(func(ctx context.Context, s *service.Site, _ []string) error {
			if err := s.Erase(ctx, person); err != nil {
				return err
			}
			a.messages.line("Erased. Backups made before now still hold this person.")
			_, err := a.train(ctx, s, service.TrainOptions{})
			return err
		}),
	}
	addPersonFlags(c, &person)
	return c
}
