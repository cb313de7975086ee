//go:build unix

package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/usher/client"
	"example.com/usher/internal/store/storetest"
)

// released returns a file that the first release wrote; testdata/schema1/make.sh says how.
func released(name string) string {
	data := must(os.ReadFile(filepath.Join("testdata/schema1", name)))
	if strings.HasSuffix(name, ".gz") {
		data = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(data)))))
	}
	return string(data)
}

func TestReleasedDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	upgraded(t).holdsWhatTheReleaseDid()
}

// upgraded has the release's database, whose model this version cannot read.
func upgraded(t *testing.T) usher {
	u := newUsher(t, storetest.SQLite(t)).withFormKey("fixture")
	check(os.WriteFile(u.db, []byte(released("usher.db.gz")), 0o600))
	return u
}

func TestUpgradedNodeIsReadyOnlyWithAModel(t *testing.T) {
	for _, role := range []string{"all", "train"} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			u, key := upgraded(t), strings.TrimSpace(released("secret.txt"))
			// While the test holds the lock, no node can train.
			_, release, _, err := u.open().Locks.Try(t.Context(), "train")
			check(err)
			serving, training := u.launch(key, "--role", "serve"), u.launch(key, "--role", role)
			for _, n := range []*node{serving, training} {
				eventually(t, "the node says why it is not ready", func() bool {
					status, why := n.request("GET", "/readyz", "")
					equal(t, "/readyz", status, http.StatusServiceUnavailable)
					return strings.Contains(why, "could not be loaded")
				})
			}
			release()
			training.awaitReadiness(http.StatusOK)
			serving.awaitReadiness(http.StatusOK)
			equal(t, "a node that is ready has answers", len(serving.ask(client.Request{Page: "/guide/0"}).Next) > 0, true)
		})
	}
}

func TestCommandsTrainAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	equal(t, "suggest names a next page", strings.Contains(upgraded(t).run("suggest", "/guide/0"), "%  /guide/"), true)
	equal(t, "a person", upgraded(t).run("export", "person", "--user", "u7"), released("person.json"))
	sameTable(t, "segments", upgraded(t).run("export", "segments"), released("segments.csv"))
}

func TestReleasedBackupOpensWhole(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		u = u.withFormKey("fixture")
		u.run("restore", u.write("old.backup", released("usher.backup")))
		u.holdsWhatTheReleaseDid()
	})
}

func (u usher) holdsWhatTheReleaseDid() {
	t := u.t
	// The server trains first if it cannot use the release's model.
	n := u.serve(strings.TrimSpace(released("secret.txt")))
	n.awaitModelAfter(0)
	sameTable(t, "events", u.run("export", "events"), released("events.csv.gz"))
	sameTable(t, "users", u.run("export", "users"), released("users.csv"))
	sameTable(t, "segments", u.run("export", "segments"), released("segments.csv"))
	equal(t, "a person", u.run("export", "person", "--user", "u7"), released("person.json"))
	equal(t, "keys", u.run("key", "list", "--json"), released("keys.json"))
	equal(t, "the title of a page", n.ask(client.Request{Page: "/guide/0"}).Next[0].Title != "", true)
	equal(t, "the patterns are kept", strings.Contains(u.run("settings", "show"), "/orders/{id}"), true)

	receipt, err := n.Record(t.Context(), client.Event{ID: "e5", Visitor: "app0", Page: "/"},
		client.Event{ID: "f1", User: "u7", Type: client.Form, Form: "move", Values: map[string]string{"when": "May"}})
	n.ok(err)
	equal(t, "ids that are still known", receipt.Duplicates, 2)
	erased := u.run("import", u.write("erased.csv", "time,user,page\n2025-03-01T10:00:00Z,u89,/\n"))
	equal(t, "the erased user stays out", strings.Contains(erased, "erased person"), true)

	u.run("import", "--site", "second", "--replace", "--timezone", "Asia/Tokyo", u.write("day.csv", released("day.csv")))
	equal(t, "events of a file that the release imported in another zone", strings.Count(u.run("export", "events", "--site", "second"), ",view,"), 2)
}

// sameTable compares the columns that want has. A later version may export more.
func sameTable(t testing.TB, what, got, want string) {
	t.Helper()
	gotRows, wantRows := must(csv.NewReader(strings.NewReader(got)).ReadAll()), must(csv.NewReader(strings.NewReader(want)).ReadAll())
	equal(t, "rows of "+what, len(gotRows), len(wantRows))
	for column, name := range wantRows[0] {
		place := slices.Index(gotRows[0], name)
		for row := range wantRows {
			equal(t, name+" in "+what, gotRows[row][place], wantRows[row][column])
		}
	}
}
