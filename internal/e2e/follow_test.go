//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/client"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/store/storetest"
)

// accessLog is the endless history as a web server would log it.
func accessLog(from, to int) string {
	var log strings.Builder
	for n := from; n < to; n++ {
		log.WriteString(logLine(fmt.Sprint("203.0.113.", 1+n/4%250), view(n).Time, view(n).Page))
	}
	return log.String()
}

func awaitViews(t *testing.T, stored *store.Site, want int) {
	t.Helper()
	eventually(t, fmt.Sprint(want, " views are stored"), func() bool {
		views := 0
		for _, e := range storedEvents(t, stored) {
			if e.Type == site.View {
				views++
			}
		}
		return views >= want
	})
}

func TestFollowsALogThroughRotationsAndRestarts(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		key, stored := u.newKey("secret"), u.open()
		u.write("access.log", accessLog(0, 40))
		n := u.serveOnly(key, "--follow", "access.log")
		awaitViews(t, stored, 40)

		// The web server goes on writing to the file that was moved away.
		check(os.Rename(u.path("access.log"), u.path("access.log.1")))
		u.write("access.log.1", accessLog(40, 60))
		u.write("access.log", accessLog(60, 80))
		awaitViews(t, stored, 80)

		// The log grows and is rotated again while Usher is down.
		u.write("access.log", accessLog(80, 100))
		n.kill()
		u.write("access.log", accessLog(100, 120))
		check(os.Rename(u.path("access.log.1"), u.path("access.log.2")))
		check(os.Rename(u.path("access.log"), u.path("access.log.1")))
		u.write("access.log", accessLog(120, 140))
		n = u.serveOnly(key, "--follow", "access.log")
		awaitViews(t, stored, 140)

		u.apply("[site]\ntitle = 'New settings have the log opened again'")
		u.write("access.log", accessLog(140, 160))
		awaitViews(t, stored, 160)
		n.stop()

		equal(t, "views", len(u.exported()), 160)
		var imported struct{ Events int }
		check(json.Unmarshal([]byte(u.run("import", "--json", "access.log", "access.log.1", "access.log.2")), &imported))
		equal(t, "new events in the same files", imported.Events, 0)
	})
}

func TestTroubleWithAFollowedLogStopsOnlyAStart(t *testing.T) {
	t.Parallel()
	u := newUsher(t, storetest.SQLite(t))
	key, stored := u.newKey("secret"), u.open()
	u.refuses("not a regular file", "serve", "--listen", "127.0.0.1:0", "--follow", ".")

	u.write("access.log", accessLog(0, 40))
	n := u.serveOnly(key, "--follow", "access.log")
	awaitViews(t, stored, 40)
	check(os.Rename(u.path("access.log"), u.path("access.log.1")))
	check(os.Mkdir(u.path("access.log"), 0o700))
	n.awaitWords("not a regular file")
	check(os.Remove(u.path("access.log")))
	u.write("access.log", accessLog(40, 80))
	eventually(t, "the log is read on", func() bool { return !n.running() || len(storedEvents(t, stored)) >= 80 })
	n.post(view(0))
}

func TestViewsInBothTheLogAndTheTagCountOnce(t *testing.T) {
	t.Parallel()
	u := newUsher(t, storetest.SQLite(t))
	u.apply("[site]\norigins = ['https://example.com']")
	public, stored := u.newKey("public"), u.open()
	n := u.serveOnly(u.newKey("secret"), "--follow", "access.log")

	const visits = 10
	for i := range 2 * visits {
		n.postAsTag(public, fmt.Sprint("203.0.113.", 1+i/2), client.Event{ID: fmt.Sprint(i), Visitor: fmt.Sprintf("tag-%032x", i/2), Page: page(i % 2)})
	}
	// The tag can't set times, so the log takes the tag's, and midnight can't part them.
	for _, e := range storedEvents(t, stored) {
		u.write("access.log", logLine("203.0.113.1"+e.Visitor[len(e.Visitor)-1:], e.Time.UTC(), e.Page))
	}
	awaitViews(t, stored, 4*visits)

	var summary struct{ Totals struct{ People, Views int } }
	check(json.Unmarshal([]byte(u.run("train", "--json")), &summary))
	equal(t, "people and views learned from", fmt.Sprint(summary.Totals), fmt.Sprintf("{%d %d}", visits, 2*visits))
}

// postAsTag posts an event as a browser at the given address does, through a proxy.
func (n *node) postAsTag(publicKey, address string, e client.Event) {
	n.t.Helper()
	body := must(json.Marshal(map[string]any{"key": publicKey, "events": []client.Event{e}}))
	status, text := n.request("POST", "/v1/events", string(body),
		"Content-Type", "text/plain", "Origin", "https://example.com", "X-Forwarded-For", address)
	equal(n.t, "the tag's post ("+text+")", status, http.StatusOK)
}
