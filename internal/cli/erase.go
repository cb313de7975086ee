package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/trainer"
)

func (a *app) eraseCommand() *cobra.Command {
	var person site.Person
	var noTrain bool
	c := &cobra.Command{
		Use:   "erase --user ID | --visitor ID",
		Short: "Erase a person permanently, and train a model without them",
		Args:  cobra.NoArgs,
		RunE: a.withSite(func(ctx context.Context, s *service.Site, _ []string) error {
			removed, err := s.Erase(ctx, person)
			if err != nil {
				return err
			}
			if err := output(a, removed, func(p printer, removed store.Erasure) { showErasure(p, s.Name(), removed) }); err != nil {
				return err
			}
			predates, _, err := s.Trainer.ModelPredatesErasure(ctx)
			if predates && !noTrain {
				_, err = a.train(ctx, s, trainer.Options{IfErased: true})
			}
			return err
		}),
	}
	addPersonFlags(c, &person)
	c.Flags().BoolVar(&noTrain, "no-train", false, "do not train now, because a server is running or more erasures follow")
	return a.reports(c)
}

func showErasure(p printer, siteName string, removed store.Erasure) {
	if !removed.Held {
		p.line("Nothing was held on this person in the site %s. Imports will leave out what they did until now.", siteName)
		return
	}
	var parts []string
	add := func(n int, one, many string) {
		if n > 0 {
			parts = append(parts, count(n, one, many))
		}
	}
	add(removed.Events, "event", "events")
	add(removed.FormEntries, "form entry", "form entries")
	add(removed.Registrations, "registration", "registrations")
	add(removed.Links, "link to a visitor", "links to visitors")
	add(removed.Mailings, "record of mail", "records of mail")
	if len(parts) == 0 {
		parts = []string{"their id, which was all that was held"}
	}
	p.line("Erased %s. Backups made before now still hold this person.", strings.Join(parts, ", "))
	if removed.InLog {
		p.line("Another process is in a long read, such as a backup. This person's data stays in SQLite's log file until that ends.")
	}
}
