// Package api is Usher's HTTP API: JSON in, an answer or an RFC 9457 problem out.
package api

import (
	"bytes"
	"context"
	"math/rand/v2"
	"net/http"
	"runtime"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/service"
)

const (
	maxInFlight = 512 // for the secret key, and as many for all other callers
	maxUnproven = 32  // large bodies that are being read to find their key
	bodyWait    = 30 * time.Second
	replyWait   = 15 * time.Second
	waitPerByte = 10 * time.Microsecond

	// A connection whose next request is always there would keep its processor for 10 ms, while others wait.
	// To yield at every request would cost a tenth of the throughput.
	yieldEvery = 8
)

type api struct {
	service          *service.Service
	proxied          string
	owners, others   slots
	unproven         uploads
	busyLog, skipLog rate.Sometimes
	requests         *prometheus.CounterVec
	seconds          *prometheus.HistogramVec
}

// Mount adds the API's routes to mux. proxied names the site whose pages this
// process serves as a proxy, or is empty.
func Mount(mux *http.ServeMux, s *service.Service, proxied string) {
	metrics := promauto.With(s.Metrics())
	a := &api{
		service: s, proxied: proxied, owners: make(slots, maxInFlight), others: make(slots, maxInFlight), unproven: uploads{limit: maxUnproven},
		busyLog: rate.Sometimes{Interval: time.Minute}, skipLog: rate.Sometimes{Interval: time.Minute},
		requests: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "usher_requests_total", Help: "API requests answered.",
		}, []string{"route", "status"}),
		seconds: metrics.NewHistogramVec(prometheus.HistogramOpts{
			Name: "usher_request_seconds", Help: "Time taken by API requests.", Buckets: prometheus.ExponentialBuckets(0.0001, 3, 11),
		}, []string{"route"}),
	}
	methods := map[string][]string{}
	for _, r := range routes() {
		mux.Handle(r.method+" "+r.path, a.handler(r))
		if r.writeKey { // Segment's library for Java ends its path with a slash
			mux.Handle(r.method+" "+r.path+"/{$}", a.handler(r))
		}
		methods[r.path] = append(methods[r.path], r.method)
	}
	for path, allowed := range methods {
		mux.Handle(path, a.otherMethods(allowed))
	}
	mux.HandleFunc("/v1/", func(w http.ResponseWriter, _ *http.Request) {
		writeProblem(w, http.StatusNotFound, "there is no such route; /openapi.json lists them")
	})
	mux.Handle("GET /openapi.json", openAPIHandler())
}

// A call is one request on its way through a route.
type call struct {
	service.Caller
	api  *api
	ctx  context.Context
	w    http.ResponseWriter
	r    *http.Request
	body []byte

	reply     *bytes.Buffer // sent once the work is done
	replyType string
}

func (a *api) handler(route route) http.HandlerFunc {
	name := route.method + " " + route.path
	seconds, succeeded := a.seconds.WithLabelValues(name), a.requests.WithLabelValues(name, strconv.Itoa(route.status()))
	return func(w http.ResponseWriter, r *http.Request) {
		began := time.Now()
		w.Header()["Cache-Control"] = noStore
		w.Header()["X-Content-Type-Options"] = noSniff
		a.allowOrigin(w, r)
		if err := a.serve(route, &call{api: a, ctx: r.Context(), w: w, r: r}); err != nil {
			a.requests.WithLabelValues(name, strconv.Itoa(a.fail(w, r, name, err))).Inc()
		} else {
			succeeded.Inc()
		}
		seconds.Observe(time.Since(began).Seconds())
	}
}

var noStore, noSniff = []string{"no-store"}, []string{"nosniff"}

// serve holds a slot only for the work itself, not while a client sends or reads.
func (a *api) serve(route route, c *call) error {
	body := newBuffer()
	defer recycle(body)
	if err := a.admit(route, c, body); err != nil {
		return err
	}
	if rand.IntN(yieldEvery) == 0 {
		runtime.Gosched()
	}
	c.reply = newBuffer()
	defer recycle(c.reply)
	slots := a.others
	if c.Access == engine.Owner {
		slots = a.owners
	}
	if err := slots.hold(func() error { return route.serve(c) }); err != nil {
		return err
	}
	if route.out == nil {
		c.w.WriteHeader(http.StatusNoContent)
	} else {
		write(c.w, http.StatusOK, c.replyType, c.reply)
	}
	return nil
}
