package web

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/api"
	"example.com/usher/internal/web/proxy"
)

// Starting is a server's handler from the moment that it listens. Until Open,
// Usher's own routes wait, except the health checks: a supervisor would take a
// node that is slow to load for dead. A proxied site never waits.
type Starting struct {
	meanwhile, handler http.Handler
	open, refusing     chan struct{}

	// Refuse ends the waiting of requests, since the database is away.
	Refuse func()
}

// Start returns the handler of a server that has no service yet.
func Start(o Options, log *slog.Logger) *Starting {
	s := &Starting{open: make(chan struct{}), refusing: make(chan struct{})}
	s.Refuse = sync.OnceFunc(func() { close(s.refusing) })
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", healthy)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		why := "the models are still loading"
		if isClosed(s.refusing) {
			why = "the node is waiting for its database"
		}
		http.Error(w, why, http.StatusServiceUnavailable)
	})
	mux.HandleFunc("/", s.await)
	if s.meanwhile = mux; o.Origin != nil && o.Role != service.TrainOnly {
		unchanged := func(context.Context, string) (engine.Answer, error) { return engine.Answer{}, site.ErrBusy }
		s.meanwhile = inFront(mux, proxy.New(proxy.Options{Origin: o.Origin, Log: log, Ask: unchanged}))
	}
	return s
}

// Open passes all requests to a handler from now on, and those that have waited.
func (s *Starting) Open(handler http.Handler) {
	s.handler = handler
	close(s.open)
}

// asked is the context key of a request as it came, with its prefix.
type asked struct{}

func (s *Starting) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if isClosed(s.open) {
		s.handler.ServeHTTP(w, r)
	} else {
		s.meanwhile.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), asked{}, r)))
	}
}

func (s *Starting) await(w http.ResponseWriter, r *http.Request) {
	select {
	case <-s.open:
		s.handler.ServeHTTP(w, r.Context().Value(asked{}).(*http.Request))
	case <-s.refusing:
		api.Busy(w)
	case <-r.Context().Done():
		panic(http.ErrAbortHandler) // returning would answer 200
	}
}

func healthy(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
