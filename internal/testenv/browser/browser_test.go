package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestTabsAreApartAndReportErrors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, `<!doctype html><input><button onclick="localStorage.name = document.querySelector('input').value; missing()">Go</button>`)
	}))
	t.Cleanup(server.Close)
	b := Start(t)
	first, second := b.Tab(t), b.Tab(t)
	first.Go(server.URL)
	first.Type("input", "Ada")
	first.Click("button")
	first.Expect("localStorage.name", "Ada")
	second.Go(server.URL)
	if got := second.Eval("Promise.resolve([localStorage.length])"); got != "[0]" {
		t.Errorf("the second tab's storage has the length %s", got)
	}
	for deadline := time.Now().Add(patience); !strings.Contains(strings.Join(first.Errors(), ""), "missing"); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the exception is not among %q", first.Errors())
		}
	}
}
