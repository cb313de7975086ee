package web_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"example.com/usher/internal/web"
)

func TestOnlyUshersOwnRoutesWaitForTheStart(t *testing.T) {
	const page = "<!doctype html><title>Shop</title>"
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, page) }))
	defer origin.Close()
	var log strings.Builder
	address, _ := url.Parse(origin.URL)
	starting := web.Start(web.Options{Origin: address}, slog.New(slog.NewTextHandler(&log, nil)))
	get := func(path string) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		starting.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
		return reply
	}
	waited := make(chan string)
	go func() { waited <- get("/_usher/v1/search").Body.String() }()

	if body := get("/").Body.String(); body != page || strings.Contains(log.String(), "panic") {
		t.Errorf("got %q, and the log has %q", body, log.String())
	}
	if alive, ready := get("/_usher/healthz").Code, get("/_usher/readyz").Code; alive != http.StatusOK || ready != http.StatusServiceUnavailable {
		t.Errorf("/healthz gave %d, and /readyz %d", alive, ready)
	}
	starting.Open(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { io.WriteString(w, r.URL.Path) }))
	if got := <-waited; got != "/_usher/v1/search" {
		t.Errorf("the request that waited got %q", got)
	}
}
