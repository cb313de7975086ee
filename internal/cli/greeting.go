package cli

import (
	"cmp"
	"context"
	"net"
	"strings"

	"example.com/usher/internal/service"
	"example.com/usher/internal/web"
	"example.com/usher/internal/web/dashboard"
	"example.com/usher/internal/web/setup"
)

// greet tells the owner where the server is, and how to put it on their pages.
// A dashboardURL is that of a listener for the dashboard alone.
func (a *app) greet(ctx context.Context, own *service.Site, address net.Addr, dashboardURL string, o web.Options) error {
	p, base := a.messages, "http://"+address.String()
	p.line("Usher is listening on %s", base)
	if o.Role == service.TrainOnly {
		return nil
	}
	if o.Origin != nil {
		p.line("It stands in front of %s, and adds the tag by itself. Its own routes are under %s/", o.Origin, web.ProxyPrefix)
		base += web.ProxyPrefix
	}
	if err := own.Passes.SetAddress(ctx, dashboardURL); err != nil {
		return err
	}
	link, err := dashboard.SignInLink(ctx, own, cmp.Or(dashboardURL, base))
	if err != nil {
		return err
	}
	p.table("ll",
		[]string{"Dashboard", link},
		[]string{"", "signs in once, within an hour; `" + a.command("dashboard") + "` prints another"},
		[]string{"API", base + "/openapi.json"},
		[]string{"", "with a key from `" + a.command("key create secret") + "`"},
	)
	if o.Origin != nil {
		if own.Engine().Model.Live.CatalogueSize() == 0 {
			p.heading("Without JavaScript, only pages of the catalogue are marked or listed, and it is empty. To fill it:")
			p.line("  %s", a.command("import --pages "+o.Origin.String()))
			p.line("")
		}
		return nil
	}

	settings := own.Engine().Settings.Site
	switch {
	case len(settings.Origins) == 0:
		p.heading("For the tag, Usher needs your site's address. This reads its pages too:")
		p.line("  %s", a.command("import --pages https://your.site"))
	case settings.UsherURL == "":
		p.heading("For the tag, browsers must be able to reach Usher. Put it behind your site; in nginx:")
		p.line("")
		for line := range strings.SplitSeq(setup.NginxLines(address.String()), "\n") {
			p.line("  %s", line)
		}
		p.heading("Then run: %s", a.command("serve --public-url "+settings.Origins[0]+"/usher"))
	default:
		key, err := own.Keys.Public(ctx)
		if err != nil {
			return err
		}
		p.heading("Add this line to every page:")
		p.line("  %s", setup.TagLine(settings.UsherURL, key))
	}
	p.line("")
	return nil
}
