package tag

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func get(h http.Handler, header, value string) *httptest.ResponseRecorder {
	r := httptest.NewRequest("GET", "/usher.js", nil)
	r.Header.Set(header, value)
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestTagIsSmall(t *testing.T) {
	w := get(Handler(), "Accept-Encoding", "br, gzip")
	t.Logf("%d bytes gzipped", w.Body.Len())
	if w.Code != http.StatusOK || w.Header().Get("Content-Encoding") != "gzip" || w.Body.Len() >= 8<<10 {
		t.Errorf("status %d, %d bytes, %v; want under 8,192 bytes of gzip", w.Code, w.Body.Len(), w.Header())
	}
}

func TestEncodingsAndRevalidation(t *testing.T) {
	h := Handler()
	plain := get(h, "Accept-Encoding", "gzip;q=0.0")
	unzipped, err := gzip.NewReader(get(h, "Accept-Encoding", "gzip;q=0.5").Body)
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(unzipped); err != nil || string(text) != plain.Body.String() {
		t.Errorf("the two encodings differ (%v)", err)
	}
	if w := get(h, "If-None-Match", plain.Header().Get("ETag")); w.Code != http.StatusNotModified {
		t.Errorf("revalidation: status %d", w.Code)
	}
}
