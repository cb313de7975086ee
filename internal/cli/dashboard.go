package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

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
			own, err := s.Passes.Address(ctx)
			if err != nil {
				return err
			}
			isSites := func(url string) bool { return slices.Contains(settings.Site.Origins, site.OriginOf(url)) }
			if public := settings.Site.UsherURL; own == "" && !isSites(public) && strings.Trim(site.PathOf(public), "/") == "" {
				own = public
			}
			switch base = cmp.Or(base, own, "http://"+defaultListen); {
			case site.OriginOf(base) == "":
				return site.Errorf(site.ErrInvalid, "--url is %q; it must be a URL, as in https://usher.example.com", base)
			case isSites(base):
				return site.Errorf(site.ErrInvalid, "%s is an origin of the site, where the dashboard is not served; give --url a host name of Usher's own, or the end of an SSH tunnel", site.OriginOf(base))
			}
			link, err := dashboard.SignInLink(ctx, s, base)
			if err == nil {
				a.out.line("%s", link)
			}
			return err
		}),
	}
	c.Flags().StringVar(&base, "url", "", "the `URL` at which you reach the dashboard (default Usher's own host name, or its address on this machine)")
	return c
}
