package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestTabsAndWindows(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, `<!doctype html><input><button onclick="localStorage.name = document.querySelector('input').value; missing()">Go</button>`)
	}))
	t.Cleanup(server.Close)
	for name, start := range map[string]func(testing.TB) *Browser{"Chromium": StartOnScreen, "Firefox": StartFirefox} {
		t.Run(name, func(t *testing.T) {
			b := start(t)
			stranger, first := b.Tab(t), b.Tab(t)
			first.Go(server.URL)
			first.Activate()
			first.Type("input", "Bob")
			first.Retype("input", "Adam\b")
			first.Click("button")
			first.Expect("localStorage.name", "Ada")
			stranger.Go(server.URL)
			if got := stranger.Eval("Promise.resolve([localStorage.length])"); got != "[0]" {
				t.Errorf("another person's storage has the length %s", got)
			}
			for deadline := time.Now().Add(patience); !strings.Contains(strings.Join(first.Errors(), ""), "missing"); time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("the exception is not among %q", first.Errors())
				}
			}

			for _, beside := range []struct {
				open   func() *Tab
				behind string
			}{{first.NewTab, "hidden false"}, {first.NewWindow, "visible false"}} {
				second := beside.open()
				second.Go(server.URL)
				second.Activate()
				second.Expect("localStorage.name", "Ada")
				first.Expect(`document.visibilityState + " " + document.hasFocus()`, beside.behind)
				first.Activate()
			}
		})
	}
}
