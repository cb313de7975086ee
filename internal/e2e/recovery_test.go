//go:build unix

package e2e

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/client"
	"example.com/usher/internal/store/storetest"
)

func TestFailedTrainingLeavesTheLastModelServing(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		n := u.serve(u.learnSmallSite())
		must(u.sql().Exec(`UPDATE forms SET data = $1`, []byte("\x01damaged")))
		u.apply("[navigation]\nclusters = 2")
		n.awaitWords(`msg="a job failed" job=train`)
		equal(t, "the failure is counted", n.hasMetric(`usher_trainings_total{result="failed"} 1`), true)
		equal(t, "the model", n.model(), 1)
		n.post(view(smallSiteViews))
		n.ok(n.Ready(t.Context()))
		u.refuses("form", "train")
		equal(t, "the log says that training works again", n.said(`no longer failing" job=train`), false)
		equal(t, "the model after a restart", u.serveOnly(u.newKey("secret")).model(), 1)
	})
}

func TestUnreadableModelIsTrainedAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		key, stored := u.learnSmallSite(), u.open()
		_, good, err := stored.Models.Latest(t.Context())
		check(err)
		for _, data := range [][]byte{[]byte("usher model 0\n"), good[:len(good)/2]} {
			version := must(stored.Models.Put(t.Context(), data, must(stored.State(t.Context()))))
			waiting := u.launch(key, "--role", "serve")
			eventually(t, "the node says why it is not ready", func() bool {
				status, why := waiting.request("GET", "/readyz", "")
				equal(t, "/readyz", status, http.StatusServiceUnavailable)
				return strings.Contains(why, "could not be loaded")
			})
			n := u.serve(key)
			equal(t, "a node that is ready has a new model", n.model() > version, true)
			waiting.awaitReadiness(http.StatusOK)
			waiting.stop()
			n.stop()
		}
	})
}

// In a rolling upgrade, the nodes of each version can't read the other's models.
func TestRunningNodeKeepsItsModelOverAnUnreadableOne(t *testing.T) {
	t.Parallel()
	u := newUsher(t, storetest.SQLite(t))
	n, stored := u.serve(u.learnSmallSite()), u.open()
	must(stored.Models.Put(t.Context(), []byte("usher model 999\n"), must(stored.State(t.Context()))))
	n.awaitWords("another version of Usher")
	u.apply("[content]\nexclude = ['/guide/2']")
	eventually(t, "the node has gone on", func() bool { return !n.recommends("stranger", page(2)) })
	equal(t, "the model", n.model(), 1)
	u.run("train")
	n.awaitModelAfter(2)
	equal(t, "the node trained", n.said(began), false)
}

func TestNewerDatabaseIsRefusedUntouched(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		n, db := u.serveOnly(u.newKey("secret")), u.sql()
		n.post(view(0))
		must(db.Exec(`UPDATE usher_migrations SET version_id = 999 WHERE version_id = 1`))

		// A node that is running stops writing, and says why.
		n.awaitWords("newer Usher")
		_, err := n.Record(t.Context(), view(1))
		equal(t, "the running node refuses a write", isBusy(err), true)
		n.kill()
		check(db.Close()) // which empties SQLite's log

		before, file := u.rawBytes(), u.write("events.csv", eventTable(views(0, 4)))
		for _, command := range [][]string{{"serve", "--listen", "127.0.0.1:0"}, {"import", file}, {"erase", "--visitor", "v0"}} {
			u.withFormKey("a key").refuses("newer Usher", command...)
		}
		equal(t, "the database is as it was", bytes.Equal(u.rawBytes(), before), true)
	})
}

func TestFormKey(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		u.run("import", "--forms", u.write("forms.csv", formTable(5)))
		inTheClear := func() bool { return bytes.Contains(u.rawBytes(), []byte("Payee 0")) }
		equal(t, "values are readable without a key", inTheClear(), true)

		keyed := u.withFormKey("right")
		n := keyed.serveOnly(keyed.newKey("secret"))
		equal(t, "values are readable with a key", inTheClear(), false)
		equal(t, "the payee", must(n.Prefill(t.Context(), client.PrefillRequest{User: "u0", Form: "transfer"})).Values["payee"], "Payee 0")
		u.refuses("set USHER_FORM_KEY", "serve", "--listen", "127.0.0.1:0")
		u.withFormKey("wrong").refuses("USHER_FORM_KEY is not the key", "serve", "--listen", "127.0.0.1:0")

		// A node that has both keys answers through a rotation, and trains after it.
		keyed.refuses("USHER_NEW_FORM_KEY", "rotate-form-key")
		keyed.newFormKey = "next"
		n = keyed.serve(keyed.newKey("secret"))
		n.awaitModelAfter(0)
		equal(t, "the entries are counted", strings.Contains(keyed.run("rotate-form-key"), "key: 5\n"), true)
		equal(t, "the payee", must(n.Prefill(t.Context(), client.PrefillRequest{User: "u0", Form: "transfer"})).Values["payee"], "Payee 0")
		u.withFormKey("next").apply("[navigation]\nclusters = 2")
		n.awaitModelAfter(1)
		u.withFormKey("right").refuses("USHER_FORM_KEY is not the key", "check")
	})
}

// answers is what a node says to one request of each kind.
func (n *node) answers() string {
	ctx, at := n.t.Context(), view(smallSiteViews).Time
	return string(must(json.Marshal([]any{
		n.ask(client.Request{Visitor: "v3", Page: page(4), Time: at}),
		n.ask(client.Request{User: "u1", Page: "/", Time: at}),
		must(n.Prefill(ctx, client.PrefillRequest{User: "u1", Form: "transfer", Time: at})),
		must(n.UserData(ctx, "u1")),
		must(n.Search(ctx, "loans", 5)),
	})))
}

func (u usher) exports() string {
	return u.run("export", "events") + u.run("export", "users") + u.run("export", "segments") + u.run("settings", "show")
}

func TestBackupWhileServingRestoresIntoEitherKind(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		u = u.withFormKey("a key")
		key, ledger := u.learnSmallSite(), u.newLedger(smallSiteViews)
		n := u.serveOnly(key)
		stop := ledger.load(n)
		ledger.awaitAcknowledgements(10)
		acknowledged := ledger.acknowledged()
		u.run("backup", "busy.backup")
		stop()
		u.apply("[site]\ntitle = 'Backed up'")
		u.run("backup", "quiet.backup")

		restored := u.on(storetest.SQLite(t))
		restored.run("restore", "busy.backup")
		copies := restored.copies()
		for b := range ledger.sent {
			first := smallSiteViews + b*batchViews
			if copies[first] != copies[first+batchViews-1] || copies[first] != 1 && slices.Contains(acknowledged, b) {
				t.Fatalf("the backup has batch %d in part, or lacks it though it was acknowledged before", b)
			}
		}
		restored.refuses("not empty", "restore", "quiet.backup")

		exports, answers := u.exports(), n.answers()
		for _, db := range []string{storetest.SQLite(t), newPostgres(t)} {
			restored := u.on(db)
			restored.run("restore", "quiet.backup")
			equal(t, "the exports", restored.exports(), exports)
			twin := restored.serveOnly(key)
			equal(t, "the answers", twin.answers(), answers)
			equal(t, "events sent again", must(twin.Record(t.Context(), ledger.batch(0)...)).Duplicates, batchViews)
			twin.stop()
		}
	})
}

func TestSiteMovesToPostgresThroughAPipe(t *testing.T) {
	t.Parallel()
	u := newUsher(t, storetest.SQLite(t))
	key := u.learnSmallSite()
	moved := u.on(newPostgres(t))
	moved.input = u.run("backup", "-")
	moved.run("restore", "-")
	moved.holdsExactly(smallSiteViews)
	equal(t, "the model", moved.serveOnly(key).model(), 1)
}

func TestHealthChecksAnswerWhileModelsLoad(t *testing.T) {
	t.Parallel()
	u := newUsher(t, newPostgres(t))
	key := u.learnSmallSite()
	obstacle := must(u.sql().Begin())
	must(obstacle.Exec(`LOCK TABLE models`))

	n := u.launchUnheard(key)
	eventually(t, "/readyz answers", func() bool { return statusOf(n.Ready(t.Context())) == http.StatusServiceUnavailable })
	status, _ := n.request("GET", "/healthz", "")
	equal(t, "/healthz", status, http.StatusOK)
	check(obstacle.Rollback())
	equal(t, "the model", n.model(), 1)
}

// The store's own tests check every row of these fixtures. Here the whole program takes them over.
func TestEarlierVersionsDatabasesServe(t *testing.T) {
	t.Parallel()
	backups := must(filepath.Glob("../store/testdata/schema*.backup"))
	equal(t, "there are fixtures", len(backups) > 0, true)
	for _, backup := range backups {
		kept := newUsher(t, storetest.SQLite(t)).withFormKey("fixture")
		packed := must(os.ReadFile(strings.TrimSuffix(backup, ".backup") + ".db.gz"))
		check(os.WriteFile(kept.db, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))), 0o600))
		restored := kept.on(newPostgres(t))
		restored.run("restore", must(filepath.Abs(backup)))

		for _, u := range []usher{kept, restored} {
			equal(t, "events", len(u.exported()), 302)
			n := u.serve(u.newKey("secret"))
			n.awaitModelAfter(0)
			equal(t, "there are predictions", len(n.ask(client.Request{User: "u", Page: "/1"}).Next) > 0, true)
			equal(t, "the encrypted form value is held", strings.Contains(string(must(n.UserData(t.Context(), "u"))), "Acme"), true)
			n.stop()
		}
	}
}
