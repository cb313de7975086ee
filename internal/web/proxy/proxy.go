// Package proxy puts Usher in front of a site that cannot be changed. It adds
// the tag to pages, with the highlights and slots that are the same for
// everyone, and passes all else through.
package proxy

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/tag"
)

// stylePath is the one address that the proxy answers itself.
const stylePath = "/_usher.css"

// Options connect a proxy to its origin and to a running site. The functions
// are called for each page, so they may follow changes in the settings.
type Options struct {
	// Origin is the site's own server, as ParseOrigin reads it.
	Origin *url.URL
	// Ask answers for nobody in particular, given a path with its query. The
	// answer names only pages that anyone may know of, by canonical address.
	Ask func(ctx context.Context, page string) (engine.Answer, error)
	// List makes the list of a slot on a page. It is empty unless that list is the same for everyone.
	List func(ctx context.Context, slot Slot) ([]engine.Recommendation, error)
	// Canonical turns a path with its query into a canonical address, or "".
	Canonical func(href string) string
	// Rate gives the level of a link that is followed with this probability.
	Rate func(probability float64) engine.Level
	// TagLine is the script element to add, or "" for none.
	TagLine func() string
	// Log takes the origin's failures; nil means the default logger.
	Log *slog.Logger
}

// A Slot is a page's place for a list, with its attributes as the page wrote them.
type Slot struct {
	Page, List, Pages, Filter, Category, Prefix string
	HasPages                                    bool
	Limit                                       int
}

// ParseOrigin reads the address of an origin.
func ParseOrigin(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.RequestURI() != "/" || u.User != nil {
		return nil, site.Errorf(site.ErrInvalid, "the origin must be a scheme and a host alone, as in http://127.0.0.1:8080")
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host}, nil
}

type proxy struct {
	Options
	forward    httputil.ReverseProxy
	style      http.Handler
	keepsHost  bool
	workspaces sync.Pool
}

// visitorURL is the context key of the address that the visitor asked for.
type visitorURL struct{}

// New returns the proxy.
func New(o Options) http.Handler {
	o.Log = cmp.Or(o.Log, slog.Default())
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = nil
	transport.DisableCompression = true
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 256, 256

	// An origin without a name of its own goes by the one that visitors use.
	_, notAnIP := netip.ParseAddr(o.Origin.Hostname())
	p := &proxy{Options: o, style: tag.StyleHandler(), keepsHost: notAnIP == nil || !strings.Contains(o.Origin.Hostname(), ".")}
	p.workspaces.New = func() any { return new(workspace) }
	p.forward = httputil.ReverseProxy{
		Transport:      transport,
		Rewrite:        p.direct,
		ModifyResponse: p.modify,
		BufferPool:     new(copyBuffers),
		ErrorHandler:   p.fail,
		ErrorLog:       slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn),
	}
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == stylePath {
		p.style.ServeHTTP(w, r)
		return
	}
	w.Header()["Content-Type"] = nil // or net/http would guess one where the origin gave none
	asked := *r.URL
	asked.Scheme, asked.Host = "http", r.Host
	p.forward.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitorURL{}, &asked)))
}

// direct addresses a request to the origin.
func (p *proxy) direct(r *httputil.ProxyRequest) {
	r.SetURL(p.Origin)
	r.Out.URL.RawQuery = r.In.URL.RawQuery // with the parameters that Go would not parse
	if p.keepsHost {
		r.Out.Host = r.In.Host
	}

	r.Out.Header["X-Forwarded-For"] = r.In.Header["X-Forwarded-For"]
	r.SetXForwarded()
	peer, _ := netip.ParseAddrPort(r.In.RemoteAddr)
	if scheme := r.In.Header.Get("X-Forwarded-Proto"); scheme != "" && (peer.Addr().IsLoopback() || peer.Addr().IsPrivate()) {
		r.Out.Header.Set("X-Forwarded-Proto", scheme) // the owner's own server ended TLS
	}

	// A page has to come in an encoding that can be rewritten.
	if mayBePage(r.In) {
		r.Out.Header.Del("Accept-Encoding")
		if tag.AcceptsGzip(r.In) {
			r.Out.Header.Set("Accept-Encoding", "gzip")
		}
	}
}

// assetEndings are those of files that are no pages, and that gain from a better encoding than gzip.
var assetEndings = strings.Fields(".js .mjs .css .json .map .svg .wasm .xml .txt .csv .ttf .otf .ico")

// mayBePage goes by the address, which a cache keys on too. If it went by Accept,
// a page that a script or a crawler asked for first would be cached without the tag.
func mayBePage(r *http.Request) bool {
	return r.Header.Get("Range") == "" &&
		(!slices.Contains(assetEndings, strings.ToLower(path.Ext(r.URL.Path))) || strings.Contains(r.Header.Get("Accept"), "text/html"))
}

func (p *proxy) fail(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() == nil {
		p.Log.Warn("the origin did not answer", "origin", p.Origin.String(), "error", err)
	}
	w.Header().Set("Cache-Control", "no-store")
	http.Error(w, "The site did not answer.", http.StatusBadGateway)
}
