package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/websocket"

	"example.com/usher/internal/engine"
)

const (
	page     = `<html><head></head><body><a href="/docs/next">Next</a></body></html>`
	adorned  = `<html><head>` + inserted + `</head><body><a` + high + ` href="/docs/next">Next</a></body></html>`
	htmlType = "text/html; charset=utf-8"
)

// start puts a proxy in front of an origin, and returns the addresses of both.
func start(t testing.TB, o Options, origin http.HandlerFunc) (front, back string) {
	t.Helper()
	server := httptest.NewServer(origin)
	t.Cleanup(server.Close)
	var err error
	if o.Origin, err = ParseOrigin(server.URL); err != nil {
		t.Fatal(err)
	}
	o.Log = slog.New(slog.DiscardHandler)
	proxy := httptest.NewServer(New(o))
	t.Cleanup(proxy.Close)
	return proxy.URL, server.URL
}

// send follows no redirect and decodes nothing. Headers are names and values in turn.
func send(t testing.TB, method, address string, headers ...string) *http.Response {
	t.Helper()
	r, err := http.NewRequest(method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	r.Header.Set("Accept", "text/html")
	r.Header.Set("Accept-Encoding", "identity")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func fetch(t testing.TB, method, address string, headers ...string) (*http.Response, string) {
	t.Helper()
	response := send(t, method, address, headers...)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response, string(body)
}

func servePage(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", htmlType)
	w.Header().Set("ETag", `"v1"`)
	w.Header().Set("Cache-Control", "public, max-age=60")
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(page))
}

func zipped(text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	io.WriteString(w, text)
	w.Close()
	return out.Bytes()
}

func TestAPageKeepsItsCaching(t *testing.T) {
	front, _ := start(t, options(), servePage)
	for method, want := range map[string]string{"GET": adorned, "HEAD": ""} {
		response, body := fetch(t, method, front, "Cookie", "session=1")
		response.Header.Del("Date")
		if got := fmt.Sprint(response.Header); body != want || got != `map[Cache-Control:[public, max-age=60] Content-Type:[`+htmlType+`] Etag:[W/"v1"]]` {
			t.Errorf("%s: %s\n%s", method, got, body)
		}
	}
	if response, _ := fetch(t, "GET", front, "If-None-Match", `W/"v1"`); response.StatusCode != 304 || response.Header.Get("ETag") != `W/"v1"` {
		t.Errorf("revalidation: %s %v", response.Status, response.Header)
	}
	if response, body := fetch(t, "GET", front, "Range", "bytes=6-", "If-Range", `W/"v1"`); response.StatusCode != 200 || body != adorned {
		t.Errorf("resuming a rewritten page: %s %s", response.Status, body)
	}
	if _, body := fetch(t, "GET", front+stylePath); !strings.Contains(body, "data-usher-level") {
		t.Errorf("the style: %s", body)
	}
}

func TestAPageIsTaggedWhateverIsAccepted(t *testing.T) {
	front, _ := start(t, options(), func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Accept-Encoding"), "br") {
			w.Header().Set("Content-Encoding", "br")
		}
		servePage(w, r)
	})
	for _, accept := range []string{"*/*", "", "application/xhtml+xml"} {
		if _, body := fetch(t, "GET", front+"/docs/", "Accept", accept, "Accept-Encoding", "br"); body != adorned {
			t.Errorf("with Accept %q: %s", accept, body)
		}
	}
	if response, _ := fetch(t, "GET", front+"/app.js", "Accept", "*/*", "Accept-Encoding", "br"); response.Header.Get("Content-Encoding") != "br" {
		t.Errorf("a script lost its encoding: %v", response.Header)
	}
}

func TestAllElsePassesUntouched(t *testing.T) {
	with := func(status int, name, value string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", htmlType)
			w.Header().Set("ETag", `"v1"`)
			w.Header()["Set-Cookie"] = []string{"a=1; HttpOnly", "b=2"}
			w.Header()[name] = strings.Fields(value)
			w.WriteHeader(status)
			fmt.Fprint(w, page, r.URL.RequestURI(), r.Header.Get("Cookie"))
		}
	}
	for name, test := range map[string]struct {
		origin  http.HandlerFunc
		headers []string
	}{
		"other content":        {with(200, "Content-Type", "application/xhtml+xml"), []string{"Cookie", "a=1"}},
		"no type":              {origin: with(200, "Content-Type", "")},
		"not found":            {origin: with(404, "Vary", "Cookie")},
		"failure":              {origin: with(503, "Retry-After", "1")},
		"download":             {origin: with(200, "Content-Disposition", "attachment")},
		"brotli":               {origin: with(200, "Content-Encoding", "br")},
		"no-transform":         {origin: with(200, "Cache-Control", "public No-Transform")},
		"no-transform, asked":  {servePage, []string{"Cache-Control", "no-transform"}},
		"range":                {servePage, []string{"Range", "bytes=0-40"}},
		"not modified":         {servePage, []string{"If-None-Match", `"v1"`}},
		"redirect to the side": {origin: with(302, "Location", "https://other.example/")},
	} {
		front, back := start(t, options(), test.origin)
		var seen [2]string
		for i, address := range []string{front, back} {
			response, body := fetch(t, "GET", address+"/a%2Fb//c?x=1;y=%zz", test.headers...)
			response.Header.Del("Date")
			seen[i] = fmt.Sprint(response.Status, response.Header, body)
		}
		if seen[0] != seen[1] {
			t.Errorf("%s:\n got %s\nwant %s", name, seen[0], seen[1])
		}
	}
}

func TestWithoutAnAnswerThePageIsUnchanged(t *testing.T) {
	for name, trouble := range map[string]func() error{
		"hangs":  func() error { <-t.Context().Done(); return nil },
		"fails":  func() error { return errors.New("the database is away") },
		"panics": func() error { panic("a bug") },
	} {
		o := options()
		o.Ask = func(context.Context, string) (engine.Answer, error) { return engine.Answer{}, trouble() }
		front, _ := start(t, o, servePage)
		if response, body := fetch(t, "GET", front); body != page || response.Header.Get("ETag") != `"v1"` {
			t.Errorf("when Usher %s: %v %s", name, response.Header, body)
		}
	}
}

func TestPagesStream(t *testing.T) {
	for _, encoding := range []string{"", "gzip"} {
		seen := make(chan struct{})
		front, _ := start(t, options(), func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("Accept-Encoding"); got != encoding {
				t.Errorf("the origin was offered %q, want %q", got, encoding)
			}
			w.Header().Set("Content-Type", htmlType)
			w.Header()["Content-Encoding"] = strings.Fields(encoding)
			out, flush := io.Writer(w), func() error { return nil }
			if encoding != "" {
				zip := gzip.NewWriter(w)
				defer zip.Close()
				out, flush = zip, zip.Flush
			}
			io.WriteString(out, page+"\n<p><a hr")
			flush()
			w.(http.Flusher).Flush()
			<-seen
			io.WriteString(out, "ef=/>")
		})
		response := send(t, "GET", front, "Accept-Encoding", "br, zstd, "+encoding)
		defer response.Body.Close()
		var body io.Reader = response.Body
		if encoding != "" {
			body, _ = gzip.NewReader(body)
		}
		lines := bufio.NewReader(body)
		first, _ := lines.ReadString('\n')
		close(seen)
		if rest, err := io.ReadAll(lines); first != adorned+"\n" || string(rest) != "<p><a"+moderate+" href=/>" || err != nil {
			t.Errorf("encoding %q: %q, then %q, %v", encoding, first, rest, err)
		}
	}
}

func TestAPageCutShortDoesNotLookWhole(t *testing.T) {
	front, _ := start(t, options(), func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "1000")
		io.WriteString(w, page)
	})
	response := send(t, "GET", front)
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); err == nil {
		t.Error("the body ended without an error")
	}
}

func TestRedirectsStayOnTheProxy(t *testing.T) {
	front, back := start(t, options(), func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", r.Header.Get("Go-To"))
		w.WriteHeader(http.StatusFound)
	})
	for rest, want := range map[string]string{"": "/", "?a": "/?a", "/docs/?a#b": "/docs/?a#b", "//other.example": "/.//other.example", "0/": back + "0/"} {
		if response, _ := fetch(t, "GET", front, "Go-To", back+rest); response.Header.Get("Location") != want {
			t.Errorf("%s became %s, want %s", back+rest, response.Header.Get("Location"), want)
		}
	}
}

func TestTheOriginLearnsWhoAsked(t *testing.T) {
	front, _ := start(t, options(), func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s://%s %s", r.Header.Get("X-Forwarded-Proto"), r.Host, r.Header.Get("X-Forwarded-For"))
	})
	_, got := fetch(t, "GET", front, "X-Forwarded-Proto", "https", "X-Forwarded-For", "203.0.113.7")
	if want := strings.Replace(front, "http", "https", 1) + " 203.0.113.7, 127.0.0.1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWebSockets(t *testing.T) {
	front, _ := start(t, options(), websocket.Handler(func(c *websocket.Conn) { io.Copy(c, c) }).ServeHTTP)
	c, err := websocket.Dial(strings.Replace(front, "http", "ws", 1), "", front)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	var echo string
	if err := errors.Join(websocket.Message.Send(c, page), websocket.Message.Receive(c, &echo)); err != nil || echo != page {
		t.Errorf("got %q, %v", echo, err)
	}
}

func TestAnOriginThatIsDown(t *testing.T) {
	front, _ := start(t, options(), func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if response, _ := fetch(t, "GET", front); response.StatusCode != http.StatusBadGateway {
		t.Error(response.Status)
	}
}

func TestParseOrigin(t *testing.T) {
	for address, valid := range map[string]bool{"http://127.0.0.1:8080/": true, "https://example.com": true, "example.com": false, "ftp://example.com": false, "http://example.com/blog": false} {
		if _, err := ParseOrigin(address); (err == nil) != valid {
			t.Errorf("%s: %v", address, err)
		}
	}
}

// BenchmarkPage fetches a 100 KB page with some 400 links over loopback. What
// the proxy adds is the difference between "proxied" and "direct".
func BenchmarkPage(b *testing.B) {
	var text strings.Builder
	text.WriteString(`<!doctype html><html><head><title>Manual</title></head><body><div data-usher="recommendations"></div>`)
	for i := 0; text.Len() < 100_000; i++ {
		fmt.Fprintf(&text, `<div class="entry" id="e%d"><h2><a class="reference" href="../part%d/page%d.html#top">Entry %[1]d</a></h2>`+
			`<p>The value <code>%x</code> is returned when the call succeeds, and <em>nothing</em> otherwise. See the notes on item %d.</p></div>`+"\n",
			i, i%7, i, i*2654435761, i*7919%1000)
	}
	for _, encoding := range []string{"identity", "gzip"} {
		body := []byte(text.String())
		if encoding == "gzip" {
			body = zipped(text.String())
		}
		front, back := start(b, options(), func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", htmlType)
			w.Header()["Content-Encoding"] = r.Header["Accept-Encoding"]
			w.Write(body)
		})
		for _, route := range [][2]string{{"direct", back}, {"proxied", front}} {
			b.Run(encoding+"/"+route[0], func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					response := send(b, "GET", route[1]+"/docs/page", "Accept-Encoding", encoding)
					io.Copy(io.Discard, response.Body)
					response.Body.Close()
				}
			})
		}
	}
}
