// Package tag serves the script that a site's pages include, and its style.
package tag

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
)

// Mount serves the tag, and beside it the file that the tag loads on a page with a marked form.
func Mount(mux *http.ServeMux) {
	const javaScript = "text/javascript; charset=utf-8"
	mux.Handle("GET /usher.js", serve(javaScript, script))
	mux.Handle("GET /usher-forms.js", serve(javaScript, formsModule))
}

// StyleHandler serves the tag's style alone, for pages that are read without JavaScript.
func StyleHandler() http.Handler { return serve("text/css; charset=utf-8", style) }

// An asset is a file ready to be sent either way.
type asset struct {
	plain, gzipped []byte
	etag           string
}

func newAsset(text string) (asset, error) {
	var gzipped bytes.Buffer
	w, err := gzip.NewWriterLevel(&gzipped, gzip.BestCompression)
	if err != nil {
		return asset{}, err
	}
	if _, err := w.Write([]byte(text)); err != nil {
		return asset{}, err
	}
	err = w.Close()
	sum := sha256.Sum256([]byte(text))
	return asset{[]byte(text), gzipped.Bytes(), fmt.Sprintf(`W/"%x"`, sum[:8])}, err
}

// serve builds its file at the first request, so that starting costs nothing.
func serve(contentType string, build func() (string, error)) http.Handler {
	load := sync.OnceValues(func() (asset, error) {
		text, err := build()
		if err != nil {
			return asset{}, err
		}
		return newAsset(text)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, err := load()
		if err != nil {
			http.Error(w, "the tag could not be built: "+err.Error(), http.StatusInternalServerError)
			return
		}
		h := w.Header()
		h.Set("Content-Type", contentType)
		h.Set("Cache-Control", "public, max-age=3600, stale-while-revalidate=86400")
		h.Set("ETag", file.etag)
		h.Add("Vary", "Accept-Encoding")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Access-Control-Allow-Origin", "*")
		h.Set("Cross-Origin-Resource-Policy", "cross-origin")
		body := file.plain
		if AcceptsGzip(r) {
			h.Set("Content-Encoding", "gzip")
			body = file.gzipped
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	})
}

// AcceptsGzip reports whether the request names gzip, with a weight above zero.
func AcceptsGzip(r *http.Request) bool {
	for coding := range strings.SplitSeq(strings.ToLower(r.Header.Get("Accept-Encoding")), ",") {
		if name, weight, weighed := strings.Cut(coding, ";"); strings.TrimSpace(name) == "gzip" {
			return !weighed || strings.ContainsAny(weight, "123456789")
		}
	}
	return false
}
