package dashboard

import (
	"io/fs"
	"net/http"
	"strings"

	"example.com/usher/internal/site"
)

const (
	securityPolicy = "default-src 'none'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; style-src 'self'"
	maxFormBytes = 64 << 10
)

// guard refuses what other sites send, and sets the headers that every response needs.
func guard(next http.Handler) http.HandlerFunc {
	next = http.MaxBytesHandler(http.NewCrossOriginProtection().Handler(next), maxFormBytes)
	return func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", securityPolicy)
		h.Set("Cache-Control", "private, no-store")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("X-Robots-Tag", "noindex")
		next.ServeHTTP(w, r)
	}
}

// refuseScripts matters where the dashboard shares its origin with the site,
// whose pages run other people's scripts. Those may not read a page, and so
// can't learn the token that a form must carry.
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
