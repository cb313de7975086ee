package dashboard

import (
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

const (
	securityPolicy = "default-src 'none'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; style-src 'self'"
	maxFormBytes = 64 << 10
)

// guard refuses what other sites send, and sets the headers that every response needs.
func (d *dashboard) guard(next http.Handler) http.HandlerFunc {
	next = http.MaxBytesHandler(http.NewCrossOriginProtection().Handler(next), maxFormBytes)
	return func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", securityPolicy)
		h.Set("Cache-Control", "private, no-store")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("X-Robots-Tag", "noindex")
		if d.sharesOrigin(r) {
			Elsewhere(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

// sharesOrigin reports whether the browser has asked at an origin of any site. The scripts
// and the service worker of that site could then read the dashboard, and act for the owner.
func (d *dashboard) sharesOrigin(r *http.Request) bool {
	return slices.ContainsFunc(originsAsked(r), d.service.KnowsOrigin)
}

// originsAsked lists what the request's origin may be, since a proxy may hide its scheme or its host.
func originsAsked(r *http.Request) (origins []string) {
	forwarded, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Host"), ",")
	for _, host := range []string{r.Host, forwarded} {
		origins = append(origins, site.OriginOf("http://"+host), site.OriginOf("https://"+host))
	}
	if r.Method == http.MethodPost {
		origins = append(origins, r.Header.Get("Origin"))
	}
	return origins
}

// Elsewhere answers a request for the dashboard at a site's own origin.
func Elsewhere(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "The dashboard is not served at a site's own address, where the site's scripts could reach it. "+
		"Run `usher dashboard` on the server for a link.", http.StatusNotFound)
}

// refuseScripts matters where the dashboard shares its origin with pages that Usher
// does not know of. Their scripts may not read a page, and so can't learn the
// token that a form must carry.
func (c *call) refuseScripts() error {
	h := c.r.Header
	if h.Get("Sec-Fetch-Dest") != "" && h.Get("Sec-Fetch-Mode") != "navigate" && !strings.HasSuffix(c.r.URL.Path, "-state") {
		return site.Errorf(site.ErrForbidden, "the dashboard does not answer scripts; the API does")
	}
	return nil
}

// staticFiles lets a browser keep the stylesheet and the script until they change.
func staticFiles() http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name := "static/" + r.PathValue("file")
		if content, err := fs.ReadFile(files, name); err == nil {
			w.Header().Set("Cache-Control", "private, no-cache")
			w.Header().Set("ETag", `"`+site.HashKey(string(content))[:16]+`"`)
		}
		http.ServeFileFS(w, r, files, name)
	}
}
