package tag_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/golang-jwt/jwt/v5"

	"example.com/usher/client"
	"example.com/usher/internal/testenv/browser"
	"example.com/usher/internal/web/setup"
)

// A visit is a browser tab on a small site, whose tag talks across origins to
// the real server. It notes what both servers are asked.
type visit struct {
	*browser.Tab
	t           *testing.T
	world       *world
	site, usher *httptest.Server

	mu       sync.Mutex
	user     string            // who is signed in
	policy   string            // the pages' Content Security Policy
	noTokens bool              // the token address fails
	plain    bool              // the pages have the line with no inline script
	hang     chan struct{}     // until it is closed, Usher answers nothing
	hangOnly string            // or just not this path
	stale    []string          // the requests to Usher that had the token of a user who was not signed in
	requests []string          // to the site: the path, and the purpose if any
	posts    map[string]string // the latest body that Usher accepted, by path
	events   []client.Event    // that Usher accepted
}

const menu = `<nav><a id=about href="/about">About</a> <a id=markets href="markets">Markets</a> <a id=news href="/news#top">News</a>
	<a id=away href="https://other.example/news">Elsewhere</a></nav>`

const consent = `<script nonce=n0nce>(window.usherCalls ||= []).push(["consent", true])</script>`

// open makes a site on which every page has the same body.
func (w *world) open(t *testing.T, body string) *visit {
	v := &visit{t: t, world: w, posts: map[string]string{}}
	v.usher = httptest.NewServer(http.StripPrefix("/under/a/path", http.HandlerFunc(v.serveUsher)))
	t.Cleanup(v.usher.Close)
	v.site = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) { v.serveSite(out, r, body) }))
	t.Cleanup(v.site.Close)
	if err := w.site.Settings.AllowOrigin(t.Context(), v.site.URL); err != nil {
		t.Fatal(err)
	}
	v.Tab = w.browser.Tab(t)
	return v
}

func (v *visit) serveSite(w http.ResponseWriter, r *http.Request, body string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.requests = append(v.requests, strings.TrimSpace(r.URL.Path+" "+r.Header.Get("Sec-Purpose")))
	switch {
	case r.URL.Path == "/token" && v.noTokens:
		w.WriteHeader(http.StatusBadGateway)
	case r.URL.Path == "/token" && v.user != "":
		token, err := client.SignToken(v.world.identityKey, v.user, time.Hour)
		if err != nil {
			v.t.Error(err)
		}
		io.WriteString(w, token)
	case r.URL.Path == "/refuse":
		w.WriteHeader(http.StatusUnprocessableEntity)
	case r.URL.Path == "/untagged":
		io.WriteString(w, "<!doctype html><title>No tag</title>")
	case r.URL.Path == "/token" || r.URL.Path == "/favicon.ico":
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Content-Security-Policy", v.policy)
		line := setup.TagLine
		if v.plain {
			line = setup.PlainTagLine
		}
		tag := strings.Replace(line(v.usher.URL+"/under/a/path", v.world.publicKey), "<script", `<script nonce=n0nce data-token-url="/token"`, 1)
		fmt.Fprintf(w, `<!doctype html><meta charset=utf-8><title>Site</title>
			<script nonce=n0nce>addEventListener("usher:answer", () => window.answers = (window.answers || 0) + 1)</script>%s%s`, body, tag)
	}
}

func (v *visit) serveUsher(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Access-Control-Request-Method") == http.MethodPost {
		v.t.Errorf("a POST to %s needed a preflight", r.URL.Path)
	}
	var hang chan struct{}
	var only string
	if v.change(func() { hang, only = v.hang, v.hangOnly }); hang != nil && (only == "" || only == r.URL.Path) {
		<-hang
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the page was left
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	answer := httptest.NewRecorder()
	v.world.handler.ServeHTTP(answer, r)
	if r.Method == http.MethodPost && answer.Code >= 400 && r.Context().Err() == nil {
		v.t.Errorf("%s %s\nwas refused: %s", r.URL.Path, body, answer.Body)
	}
	var sent struct {
		Token  string
		Events []client.Event
	}
	if json.Unmarshal(body, &sent) == nil && answer.Code < 300 {
		var claims jwt.RegisteredClaims
		jwt.NewParser().ParseUnverified(sent.Token, &claims) // without a token, there is no subject
		for i := range sent.Events {
			sent.Events[i].User = claims.Subject
		}
		v.change(func() {
			v.events, v.posts[r.URL.Path] = append(v.events, sent.Events...), string(body)
			if claims.Subject != "" && claims.Subject != v.user {
				v.stale = append(v.stale, r.URL.Path)
			}
		})
	}
	for name, values := range answer.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(answer.Code)
	w.Write(answer.Body.Bytes())
}

func (v *visit) change(f func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	f()
}

// stall has Usher answer no request, or none for one path, until the result is called.
func (v *visit) stall(only string) (release func()) {
	hang := make(chan struct{})
	v.change(func() { v.hang, v.hangOnly = hang, only })
	release = sync.OnceFunc(func() { close(hang) })
	v.t.Cleanup(release)
	return release
}

func (v *visit) signIn(user string) { v.change(func() { v.user = user }) }

// load goes to a page, and waits for Usher's answer to be applied.
func (v *visit) load(path string) {
	v.t.Helper()
	v.loadIn(v.Tab, path)
}

func (v *visit) loadIn(tab *browser.Tab, path string) {
	v.t.Helper()
	tab.Go(v.site.URL + path)
	tab.Activate()
	tab.Wait("window.answers > 0")
}

// asked waits until Usher has answered a request for a prefill that holds a text.
func (v *visit) asked(text string) {
	v.t.Helper()
	v.until("prefill with "+text, func() bool { return strings.Contains(v.posts["/v1/prefill"], text) })
}

func (v *visit) call(arguments string) { v.t.Helper(); v.Eval("usherCalls.push([" + arguments + "])") }

func (v *visit) until(what string, done func() bool) {
	v.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		var ok bool
		if v.change(func() { ok = done() }); ok {
			return
		}
		if time.Now().After(deadline) {
			v.change(func() {
				v.t.Fatalf("no %s\nevents: %+v\nrequests: %q\nconsole: %q", what, v.events, v.requests, v.Errors())
			})
		}
	}
}

// recorded waits until Usher has accepted n events of a type, and fails if it has more.
func (v *visit) recorded(kind client.EventType, n int) (events []client.Event) {
	v.t.Helper()
	v.until(fmt.Sprint(n, " events of type ", kind), func() bool {
		events = slices.DeleteFunc(slices.Clone(v.events), func(e client.Event) bool { return e.Type != kind && (e.Type != "" || kind != client.View) })
		return len(events) >= n
	})
	if len(events) > n {
		v.t.Fatalf("want %d events of type %s, got %+v", n, kind, events)
	}
	return events
}

func (v *visit) fetched(request string) {
	v.t.Helper()
	v.until("request for "+request, func() bool { return slices.Contains(v.requests, request) })
}

func (v *visit) noErrors() {
	v.t.Helper()
	if errors := v.Errors(); len(errors) > 0 {
		v.t.Errorf("in the console: %q", errors)
	}
}
