package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/dashboard"
)

func (a *app) dashboardCommand() *cobra.Command {
	var base string
	c := &cobra.Command{
		Use:   "dashboard",
		Short: "Print a link that signs in to the dashboard once, within an hour",
		Args:  cobra.NoArgs,
		RunE: a.withSite(func(ctx context.Context, s *service.Site, _ []string) error {
			settings, err := s.Settings.Read(ctx)
			if err != nil {
				return err
			}
			if base = cmp.Or(base, settings.Site.UsherURL, "http://127.0.0.1:8700"); site.OriginOf(base) == "" {
				return site.Errorf(site.ErrInvalid, "--url is %q; it must be a URL, as in https://example.com/usher", base)
			}
			link, err := dashboard.SignInLink(ctx, s, base)
			if err == nil {
				a.out.line("%s", link)
			}
			return err
		}),
	}
	c.Flags().StringVar(&base, "url", "", "the `URL` at which you reach Usher (default the site's public URL, or http://127.0.0.1:8700)")
	return c
}
