package cli

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web"
	"example.com/usher/internal/web/proxy"
)

type serveFlags struct {
	listen, proxy, role, publicURL string
	follow                         []string
	read                           readFlags
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	c := &cobra.Command{
		Use:   "serve",
		Short: "Serve the dashboard, the API and the tag for every site, and retrain as needed",
		Args:  cobra.NoArgs,
		RunE:  a.open(service.Options{Train: a.trainInChild}, func(ctx context.Context, s *service.Service, _ []string) error { return a.serve(ctx, s, &f) }),
	}
	flags := c.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8700", "the `address` to listen on")
	flags.StringVar(&f.publicURL, "public-url", "", "the `URL` at which browsers reach Usher; kept in the site's settings")
	flags.StringVar(&f.proxy, "proxy", "", "stand in front of the site at this `URL`, and personalize its pages")
	flags.StringArrayVar(&f.follow, "follow", nil, "learn from this access `log` as it grows")
	flags.StringVar(&f.role, "role", string(service.ServeAndTrain), "this node's `work`: all, serve or train")
	f.read.addLogFlags(c)
	return a.logs(c)
}

func (a *app) serve(ctx context.Context, s *service.Service, f *serveFlags) error {
	options, own, err := a.prepareServer(ctx, s, f)
	if err != nil {
		return err
	}
	readOptions, err := f.read.options()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return err
	}
	defer listener.Close()

	work, ctx := errgroup.WithContext(ctx)
	loaded := make(chan struct{})
	work.Go(func() error {
		return web.Serve(ctx, listener, onceLoaded(loaded, web.New(s, options), options), s.Log())
	})
	work.Go(func() error {
		if err := s.Load(ctx); err != nil {
			return err
		}
		close(loaded)
		if err := a.greet(ctx, s, own, listener.Addr(), options); err != nil {
			// It writes a sign-in link, and a full disk is no reason not to answer.
			s.Log().Warn("the greeting is incomplete", "error", err)
		}
		for _, log := range f.follow {
			work.Go(func() error { return own.Ingest.Follow(ctx, log, readOptions) })
		}
		return s.Run(ctx, options.Role)
	})
	if err := work.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil // a signal came while it was loading
}

// onceLoaded has Usher's own routes wait for the models, except the health checks: a
// supervisor would take a node that is slow to load for dead. A proxied site never waits.
func onceLoaded(loaded <-chan struct{}, handler http.Handler, o web.Options) http.HandlerFunc {
	prefix := ""
	if o.Origin != nil && o.Role != service.TrainOnly {
		prefix = web.ProxyPrefix
	}
	checks := []string{prefix + "/healthz", prefix + "/readyz"}
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, prefix+"/") && !slices.Contains(checks, r.URL.Path) {
			select {
			case <-loaded:
			case <-r.Context().Done():
				panic(http.ErrAbortHandler) // returning would answer 200
			}
		}
		handler.ServeHTTP(w, r)
	}
}

// prepareServer checks the flags, and returns the site that they are about.
func (a *app) prepareServer(ctx context.Context, s *service.Service, f *serveFlags) (o web.Options, own *service.Site, err error) {
	o.Role = service.Role(f.role)
	if !slices.Contains([]service.Role{service.ServeAndTrain, service.ServeOnly, service.TrainOnly}, o.Role) {
		return o, nil, site.Errorf(site.ErrInvalid, "--role is %q; it must be all, serve or train", f.role)
	}
	if own, err = s.Site(ctx, a.siteName); err != nil {
		return o, nil, err
	}
	if f.publicURL != "" {
		if err := own.Settings.Update(ctx, func(settings *site.Settings) error {
			settings.Site.UsherURL = f.publicURL
			return nil
		}); err != nil {
			return o, nil, err
		}
	}
	if f.proxy != "" {
		if o.Origin, err = proxy.ParseOrigin(f.proxy); err != nil {
			return o, nil, err
		}
		o.Site = own
		_, err = own.Keys.Public(ctx) // so that the tag has one
	}
	return o, own, err
}
