package cli

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web"
	"example.com/usher/internal/web/proxy"
)

const defaultListen, defaultDashboardListen = "127.0.0.1:8700", "127.0.0.1:8701"

type serveFlags struct {
	listen, dashboardListen string
	proxy, role, publicURL  string
	follow                  []string
	memory                  uint32
	read                    readFlags
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	c := &cobra.Command{
		Use:   "serve",
		Short: "Serve the dashboard, the API and the tag for every site, and retrain as needed",
		Args:  cobra.NoArgs,
		RunE:  func(c *cobra.Command, _ []string) error { return a.serve(c.Context(), &f) },
	}
	flags := c.Flags()
	flags.StringVar(&f.listen, "listen", defaultListen, "the `address` to listen on")
	flags.StringVar(&f.publicURL, "public-url", "", "the `URL` at which browsers reach Usher; kept in the site's settings")
	flags.StringVar(&f.proxy, "proxy", "", "run as a reverse proxy for the site at this `URL`, and personalize its pages")
	flags.StringVar(&f.dashboardListen, "dashboard-listen", "", "with --proxy, the dashboard's `address` (default "+defaultDashboardListen+", or a free port if that is taken)")
	flags.StringArrayVar(&f.follow, "follow", nil, "learn from this access `log` as it grows")
	flags.StringVar(&f.role, "role", string(service.ServeAndTrain), "this node's `work`: all, serve or train")
	flags.Uint32Var(&f.memory, "site-memory", 128, "drop idle sites from memory while more than this many `MB` are in use; 0 keeps them all")
	f.read.addLogFlags(c)
	return a.logs(c)
}

// options checks the flags.
func (f *serveFlags) options() (o web.Options, err error) {
	o.Role = service.Role(f.role)
	if !slices.Contains([]service.Role{service.ServeAndTrain, service.ServeOnly, service.TrainOnly}, o.Role) {
		return o, site.Errorf(site.ErrInvalid, "--role is %q; it must be all, serve or train", f.role)
	}
	if f.proxy != "" {
		o.Origin, err = proxy.ParseOrigin(f.proxy)
	} else if f.dashboardListen != "" {
		err = site.Errorf(site.ErrInvalid, "--dashboard-listen goes with --proxy; otherwise the dashboard is at the address of --listen")
	}
	return o, err
}

func (f *serveFlags) listenForDashboard() (net.Listener, error) {
	listener, err := net.Listen("tcp", cmp.Or(f.dashboardListen, defaultDashboardListen))
	if err != nil && f.dashboardListen == "" {
		return net.Listen("tcp", "127.0.0.1:0")
	}
	return listener, err
}

func (a *app) serve(ctx context.Context, f *serveFlags) error {
	options, err := f.options()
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

	var s *service.Service
	handler := web.Start(options, a.log)
	work, ctx := errgroup.WithContext(ctx)
	work.Go(func() error { return web.Serve(ctx, listener, handler, a.log) })
	work.Go(func() error {
		var own *service.Site
		if err := a.awaitDatabase(ctx, handler.Refuse, func() (err error) { s, own, err = a.loadService(ctx, f); return err }); err != nil {
			handler.Refuse()
			return err
		}
		if options.Origin != nil {
			options.Site = own
		}
		handler.Open(web.New(s, options))
		var dashboardURL string
		if options.Origin != nil && options.Role != service.TrainOnly {
			second, err := f.listenForDashboard()
			if err != nil {
				return err
			}
			dashboardURL = "http://" + second.Addr().String()
			work.Go(func() error { return web.Serve(ctx, second, web.Dashboard(s, options), a.log) })
		}
		if err := a.greet(ctx, own, listener.Addr(), dashboardURL, options); err != nil {
			// It writes a sign-in link, and a full disk is no reason not to answer.
			a.log.Warn("the greeting is incomplete", "error", err)
		}
		for _, log := range f.follow {
			work.Go(func() error { return own.Ingest.Follow(ctx, log, readOptions) })
		}
		return s.Run(ctx, options.Role)
	})
	if err = work.Wait(); errors.Is(err, context.Canceled) {
		err = nil // a signal came while it was loading
	}
	if s != nil {
		err = errors.Join(err, s.Close())
	}
	return err
}

// awaitDatabase tries every second for as long as a database server is away, and calls away meanwhile.
func (a *app) awaitDatabase(ctx context.Context, away func(), try func() error) error {
	reminder := rate.Sometimes{Interval: time.Minute}
	for {
		err := try()
		if !errors.Is(err, site.ErrBusy) || !a.databaseIsRemote() {
			return err
		}
		away()
		reminder.Do(func() { a.log.Warn("waiting for the database", "error", err) })
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// loadService returns a service that can answer, and the site that the flags are about.
func (a *app) loadService(ctx context.Context, f *serveFlags) (*service.Service, *service.Site, error) {
	s, err := a.openService(ctx, service.Options{Train: a.trainInChild, Memory: uint64(f.memory) * 1e6})
	if err != nil {
		return nil, nil, err
	}
	own, err := s.Site(ctx, a.siteName)
	if err == nil && f.publicURL != "" {
		err = own.Settings.Update(ctx, func(settings *site.Settings) error {
			settings.Site.UsherURL = f.publicURL
			return nil
		})
	}
	if err == nil && f.proxy != "" {
		_, err = own.Keys.Public(ctx) // so that the tag has one
	}
	if err == nil {
		err = s.Load(ctx)
	}
	if err != nil {
		s.Close()
		return nil, nil, err
	}
	return s, own, nil
}
