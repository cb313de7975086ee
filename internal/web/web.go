// Package web puts together all that `usher serve` answers over HTTP.
package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/api"
	"example.com/usher/internal/web/dashboard"
	"example.com/usher/internal/web/tag"
	"example.com/usher/internal/web/unsubscribe"
)

// ProxyPrefix is where Usher's own routes are when it stands in front of a site.
const ProxyPrefix = "/_usher"

// Options say what a server does beside the API.
type Options struct {
	Role service.Role
	// With an Origin, the server is a proxy for Site.
	Origin *url.URL
	Site   *service.Site
}

// New returns the handler for a service. Call it once for each.
func New(s *service.Service, o Options) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", healthy)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := s.Ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	mux.Handle("GET /metrics", metricsHandler(s))
	if o.Role == service.TrainOnly {
		return mux
	}
	tag.Mount(mux)
	proxied := ""
	if o.Site != nil {
		proxied = o.Site.Name()
	}
	api.Mount(mux, s, proxied)
	unsubscribe.Mount(mux, s)
	if o.Origin == nil {
		mountDashboard(mux, s, o)
		return mux
	}
	mux.HandleFunc(dashboard.Path, dashboard.Elsewhere)
	return inFront(mux, newProxy(s, o))
}

// Dashboard is for a proxy's second listener, since every address of its first has the site's origin.
func Dashboard(s *service.Service, o Options) http.Handler {
	mux := http.NewServeMux()
	mountDashboard(mux, s, o)
	return mux
}

func mountDashboard(mux *http.ServeMux, s *service.Service, o Options) {
	dashboard.Mount(mux, s, dashboard.Options{Trains: o.Role != service.ServeOnly, Proxied: o.Site})
}

// inFront leaves every path outside the prefix to the site, exactly as it was asked for.
func inFront(own, proxy http.Handler) http.HandlerFunc {
	prefixed := http.StripPrefix(ProxyPrefix, own)
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, ProxyPrefix+"/"):
			prefixed.ServeHTTP(w, r)
		case hasWriteKey(r):
			own.ServeHTTP(w, r)
		default:
			proxy.ServeHTTP(w, r)
		}
	}
}

// hasWriteKey knows a call from one of Segment's libraries, some of which drop
// the path of their host. Its secret key must not be passed on to the site.
func hasWriteKey(r *http.Request) bool {
	key, _, _ := r.BasicAuth()
	return strings.HasPrefix(r.URL.Path, "/v1/") && strings.HasPrefix(key, site.SecretKey.Prefix())
}

// metricsHandler answers this machine itself, and elsewhere whoever has a secret key.
func metricsHandler(s *service.Service) http.HandlerFunc {
	metrics := promhttp.HandlerFor(s.Metrics(), promhttp.HandlerOpts{})
	return func(w http.ResponseWriter, r *http.Request) {
		peer, _ := netip.ParseAddrPort(r.RemoteAddr)
		if !peer.Addr().IsLoopback() || r.Header.Get("X-Forwarded-For")+r.Header.Get("Forwarded") != "" {
			key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
			if caller, err := s.Authenticate(r.Context(), key, ""); err != nil || caller.Access != engine.Owner {
				http.Error(w, "from another machine, /metrics needs a secret key", http.StatusUnauthorized)
				return
			}
		}
		metrics.ServeHTTP(w, r)
	}
}

// Serve answers on a listener until ctx ends, and then finishes the requests under way.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(anonymous{log.Handler()}, slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

// anonymous takes the client's address out of what net/http logs of a panic.
type anonymous struct{ slog.Handler }

func (h anonymous) Handle(ctx context.Context, r slog.Record) error {
	if rest, ok := strings.CutPrefix(r.Message, "http: panic serving "); ok {
		_, cause, _ := strings.Cut(rest, ": ")
		r.Message = "a handler panicked: " + cause
	}
	return h.Handler.Handle(ctx, r)
}
