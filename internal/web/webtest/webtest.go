// Package webtest runs a real Usher on loopback, for tests.
package webtest

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/golang-jwt/jwt/v5"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/trainer"
	"example.com/usher/internal/web"
)

// Origin is the one that a new test site allows.
const Origin = "https://site.test"

// A Server is a running node with its default site.
type Server struct {
	URL, Database string
	Service       *service.Service
	Handler       http.Handler // for a request that skips the network
	*Site

	// Stop ends the node, as the test's end does.
	Stop func()

	log string
}

// A Site is a site of a Server, with one key of each kind.
type Site struct {
	*service.Site
	Secret, Public, Identity string

	t   testing.TB
	url string
}

// Start runs a node on a new SQLite file. It trains only when told to.
func Start(t testing.TB) *Server { return start(t, options{}) }

// StartWith is like Start, with a changed listener.
func StartWith(t testing.TB, wrap func(net.Listener) net.Listener) *Server {
	return start(t, options{wrap: wrap})
}

// StartProxy is like Start, in front of a site. Usher's own routes are then under web.ProxyPrefix.
func StartProxy(t testing.TB, pages http.HandlerFunc) *Server {
	origin := httptest.NewServer(pages)
	t.Cleanup(origin.Close)
	return start(t, options{origin: &url.URL{Scheme: "http", Host: origin.Listener.Addr().String()}})
}

// StartOn runs a node on a database.
func StartOn(t testing.TB, database string, role service.Role) *Server {
	t.Helper()
	return start(t, options{database: database, role: role})
}

type options struct {
	database string
	role     service.Role
	wrap     func(net.Listener) net.Listener
	origin   *url.URL
}

func start(t testing.TB, o options) *Server {
	t.Helper()
	database, role := cmp.Or(o.database, filepath.Join(t.TempDir(), "usher.db")), cmp.Or(o.role, service.ServeOnly)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	Must(t, err)
	t.Cleanup(func() { log.Close() })
	ctx, cancel := context.WithCancel(context.Background())
	node, err := service.Open(ctx, database, service.Options{Log: slog.New(slog.NewTextHandler(log, nil))})
	Must(t, err)
	Must(t, node.Load(ctx))
	var jobs sync.WaitGroup
	jobs.Go(func() { node.Run(ctx, role) })
	served := web.Options{Role: role, Origin: o.origin}
	if o.origin != nil {
		served.Site, err = node.Site(ctx, "default")
		Must(t, err)
	}
	server := httptest.NewUnstartedServer(web.New(node, served))
	if o.wrap != nil {
		server.Listener = o.wrap(server.Listener)
	}
	server.Start()
	s := &Server{URL: server.URL, Database: database, Service: node, Handler: server.Config.Handler, log: log.Name(), Stop: sync.OnceFunc(func() {
		server.Close()
		cancel()
		jobs.Wait()
		Must(t, node.Close())
	})}
	t.Cleanup(s.Stop)
	s.Site = s.AddSite(t, "default")
	return s
}

// Logged is what the node has logged so far.
func (s *Server) Logged() string {
	text, err := os.ReadFile(s.log)
	Must(s.t, err)
	return string(text)
}

// AddSite makes or opens a site, and gives it new keys.
func (s *Server) AddSite(t testing.TB, name string) *Site {
	t.Helper()
	opened, err := s.Service.Site(t.Context(), name)
	Must(t, err)
	Must(t, opened.Settings.AllowOrigin(t.Context(), Origin))
	Must(t, opened.Load(t.Context()))
	key := func(kind site.KeyKind) string {
		text, err := opened.Keys.Create(t.Context(), kind)
		Must(t, err)
		return text
	}
	return &Site{opened, key(site.SecretKey), key(site.PublicKey), key(site.IdentityKey), t, s.URL}
}

// Set changes the site's settings, given as TOML.
func (s *Site) Set(toml string) {
	s.t.Helper()
	Must(s.t, s.Settings.ApplyTOML(s.t.Context(), []byte(toml)))
}

// Learn imports a log or a table of events, unless it is empty, and trains.
func (s *Site) Learn(events string) {
	s.t.Helper()
	if events != "" {
		im := s.Ingest.Import(ingest.ReadOptions{})
		Must(s.t, im.Events(s.t.Context(), "events", strings.NewReader(events)))
		Must(s.t, im.Finish(s.t.Context()))
	}
	Must(s.t, s.Trainer.Train(s.t.Context(), trainer.Options{}))
}

// Token signs a user's token that lasts for life.
func (s *Site) Token(user string, life time.Duration) string {
	claims := jwt.RegisteredClaims{Subject: user, ExpiresAt: jwt.NewNumericDate(time.Now().Add(life))}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(s.Identity))
	Must(s.t, err)
	return token
}

// A Reply is a response that has been read.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Call makes a request, as "POST /v1/events", from the allowed origin. headers are names and values in turn.
func (s *Site) Call(key, route, body string, headers ...string) Reply {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	Must(s.t, err)
	request.Header.Set("Origin", Origin)
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	Must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	Must(s.t, err)
	return Reply{response.StatusCode, response.Header, string(text)}
}

// OK is Call for a request that must succeed. It returns the body.
func (s *Site) OK(key, route, body string) string {
	s.t.Helper()
	reply := s.Call(key, route, body)
	if reply.Status/100 != 2 {
		s.t.Fatalf("%s gave %d: %s", route, reply.Status, reply.Body)
	}
	return reply.Body
}

// Decode reads JSON that must be well-formed.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	Must(t, json.Unmarshal([]byte(text), &value))
	return value
}

// Eventually waits for something that the node does by itself.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
