package main

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/cli"
	"example.com/usher/internal/testenv"
)

// TestMain lets the test's binary stand in for usher, which spares a build.
func TestMain(m *testing.M) {
	if os.Getenv("BENCH_AS_USHER") != "" {
		os.Exit(cli.Main())
	}
	m.Run()
}

func TestRunsOnTinyInputs(t *testing.T) {
	t.Setenv("BENCH_AS_USHER", "1")
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	testenv.Program(t, "wrk")
	testenv.Program(t, "goaccess")
	var out strings.Builder
	err := run(t.Context(), []string{"-usher", must(os.Executable()), "-scale", "0.002", "-seconds", "1",
		"-run", "^(import|restore|personalize, known).*SQLite"}, &out)
	table := out.String()
	if err != nil || strings.Count(table, "| SQLite |") != 5 || !strings.Contains(table, "GoAccess: ") || !strings.Contains(table, "bare net/http: ") {
		t.Fatalf("%v\n%s", err, table)
	}
}

func TestWrongRepliesFailTheRow(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"404 Not Found":       http.NotFound,
		"200 OK":              func(http.ResponseWriter, *http.Request) {},
		"only 0 of 1 replies": func(w http.ResponseWriter, _ *http.Request) { w.Write([]byte(`{"next":[]}`)) },
	} {
		var out strings.Builder
		b := &bench{ctx: t.Context(), out: &out, chosen: func(string) bool { return true }}
		b.row("probe", database{}, func() result {
			b.host(handler).probe(newLoad(hasNext, 1, func(int) request { return request{method: "GET", path: "/"} }))
			return result{}.beside("nothing", result{})
		})
		if b.cleanUp(0); b.failures != 1 || !strings.Contains(out.String(), want) {
			t.Errorf("want a failure with %q, got %s", want, &out)
		}
	}
}

func TestVerdicts(t *testing.T) {
	r := result{wall: time.Second}.per(2000, "lines").beside("peer", result{wall: 2 * time.Second}.per(200, "lines"))
	got := strings.Join(r.cells([]target{ratioOver(15), ratioOver(30)}), "|")
	if want := "2,000 lines/s|peer: 100 lines/s|20|1s|||ratio ≥ 15; aim ratio ≥ 30|met; aim missed"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
