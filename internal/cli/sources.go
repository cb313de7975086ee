package cli

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/service"
)

func (a *app) sourcesCommand() *cobra.Command {
	return parent("sources", "List or drop the sites, feeds and folders from which pages are imported",
		a.reports(&cobra.Command{
			Use: "list", Short: "List the sources, with when each was last read", Args: cobra.NoArgs,
			RunE: a.withSite(func(ctx context.Context, s *service.Site, _ []string) error {
				sources, err := s.Ingest.PageSources(ctx)
				if err != nil {
					return err
				}
				return output(a, sources, func(p printer, sources ingest.PageSources) {
					for _, name := range slices.Sorted(maps.Keys(sources)) {
						p.line("%s  %s", sources[name].Format(time.RFC3339), name)
					}
				})
			}),
		}),
		&cobra.Command{
			Use: "drop SOURCE", Short: "Stop rereading a source, and remove its pages from the catalogue", Args: cobra.ExactArgs(1),
			RunE: a.withSite(func(ctx context.Context, s *service.Site, args []string) error {
				retired, err := s.Ingest.DropPageSource(ctx, args[0])
				if err == nil {
					a.messages.line("Retired %s.", count(retired, "page", "pages"))
				}
				return err
			}),
		},
	)
}
