package tag

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func get(path, header, value string) *httptest.ResponseRecorder {
	mux := http.NewServeMux()
	Mount(mux)
	r := httptest.NewRequest("GET", path, nil)
	r.Header.Set(header, value)
	w := httptest.NewRecorder()
	mux.ServeHTTP(w, r)
	return w
}

func TestTagIsSmall(t *testing.T) {
	for path, limit := range map[string]int{"/usher.js": 8000, "/usher-forms.js": 4000} {
		w := get(path, "Accept-Encoding", "br, gzip")
		t.Logf("%s is %d bytes gzipped", path, w.Body.Len())
		if w.Code != http.StatusOK || w.Header().Get("Content-Encoding") != "gzip" || w.Body.Len() >= limit {
			t.Errorf("%s: status %d, %d bytes, %v; want under %d bytes of gzip", path, w.Code, w.Body.Len(), w.Header(), limit)
		}
	}
}

func TestEncodingsAndRevalidation(t *testing.T) {
	plain := get("/usher.js", "Accept-Encoding", "gzip;q=0.0")
	unzipped, err := gzip.NewReader(get("/usher.js", "Accept-Encoding", "gzip;q=0.5").Body)
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(unzipped); err != nil || string(text) != plain.Body.String() {
		t.Errorf("the two encodings differ (%v)", err)
	}
	if w := get("/usher.js", "If-None-Match", plain.Header().Get("ETag")); w.Code != http.StatusNotModified {
		t.Errorf("revalidation: status %d", w.Code)
	}
}
