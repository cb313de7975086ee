//go:build unix

package e2e

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"example.com/usher/client"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/store/storetest"
)

// Everything of the person who is to be erased has this mark in it.
const (
	mark          = "zqxj"
	doomed        = "user-" + mark
	laptop, phone = "laptop-" + mark, "phone-" + mark
	privatePage   = "/letters/" + mark
)

// doomedFiles writes the person's part of a site, and returns the arguments that import it.
// They are the site's last visitor, so that a model holds their open session.
func (u usher) doomedFiles() []string {
	at := func(n int) time.Time { return view(smallSiteViews + n).Time }
	return []string{
		u.write("theirs.csv", eventTable([]client.Event{
			{Time: at(0), Visitor: laptop, Page: page(1)},
			{Time: at(1), Visitor: laptop, User: doomed, Page: privatePage},
			{Time: at(2), User: doomed, Page: page(2)},
		})),
		"--users", u.write("them.csv", fmt.Sprintf("user,email,town,age\n%s,%s@example.com,Town of %[2]s,44\n", doomed, mark)),
		"--forms", u.write("their-forms.csv", fmt.Sprintf("time,user,form,payee\n2025-03-01T10:00:00Z,%s,transfer,Payee %s\n", doomed, mark)),
	}
}

func storedEvents(t testing.TB, stored *store.Site) (events []site.Event) {
	must(stored.Events.Scan(t.Context(), func(batch []site.Event) error {
		events = append(events, batch...)
		return nil
	}))
	return events
}

func unpack(packed []byte) []byte {
	r := must(zstd.NewReader(bytes.NewReader(packed)))
	defer r.Close()
	return must(io.ReadAll(r))
}

// storedModel returns the model's bytes, uncompressed, if there is one.
func storedModel(t testing.TB, stored *store.Site) []byte {
	_, data, err := stored.Models.Latest(t.Context())
	if errors.Is(err, site.ErrNotFound) {
		return nil
	}
	check(err)
	var plain []byte
	for _, sections, _ := bytes.Cut(data, []byte("\n")); len(sections) > 0; {
		end := 8 + binary.BigEndian.Uint64(sections)
		plain, sections = append(plain, unpack(sections[8:end])...), sections[end:]
	}
	return plain
}

// traces lists the places that hold any of the texts.
func (u usher) traces(texts ...string) string {
	stored := u.open()
	places := map[string]string{
		"backup":   string(unpack([]byte(u.run("backup", "-")))),
		"blocks":   fmt.Sprint(storedEvents(u.t, stored)),
		"database": string(u.rawBytes()),
		"events":   u.run("export", "events"),
		"model":    string(storedModel(u.t, stored)),
		"segments": u.run("export", "segments"),
		"users":    u.run("export", "users"),
	}
	maps.DeleteFunc(places, func(_, content string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(content, text) })
	})
	return strings.Join(slices.Sorted(maps.Keys(places)), " ")
}

func TestErasureLeavesNoTrace(t *testing.T) {
	// A model knows people only by this hash.
	hash := string(binary.BigEndian.AppendUint64(nil, uint64(site.Person{User: doomed}.Key())))
	onBoth(t, func(t *testing.T, u usher) {
		files := append(u.smallSite(), u.doomedFiles()...)
		u.run(append([]string{"import"}, files...)...)
		n := u.serveOnly(u.newKey("secret"))
		post := func() {
			later := view(smallSiteViews + 5).Time
			n.post(
				client.Event{Time: later, Visitor: phone, Page: page(3)},
				client.Event{Time: later, Visitor: phone, User: doomed, Type: client.Query, Query: "savings " + mark},
				client.Event{Time: later, User: doomed, Type: client.Form, Form: "transfer", Values: map[string]string{"iban": mark}},
			)
		}
		post()
		u.run("train")
		equal(t, "before", u.traces(mark), "backup blocks database events model segments users")
		equal(t, "the model has their hash", bytes.Contains(storedModel(t, u.open()), []byte(hash)), true)
		n.ask(client.Request{User: doomed, Page: "/"}) // which caches them

		before := must(u.open().State(t.Context())).Model
		n.ok(n.EraseUser(t.Context(), doomed))
		request := client.Request{User: doomed, Page: "/", Limit: 100}
		equal(t, "they are offered a page that they saw", slices.ContainsFunc(n.ask(request).Recommendations, func(r client.Recommendation) bool { return r.Page == page(2) }), true)
		equal(t, "once DELETE has answered", u.traces(mark, hash), "model")
		u.serve(u.newKey("secret"), "--role", "train").awaitWords(trained)
		n.awaitModelAfter(before)
		equal(t, "after the next training", u.traces(mark, hash), "")

		// They come back, and leave by the command line. The old files do not bring them back.
		post()
		u.run("erase", "--user", doomed)
		u.run(append([]string{"learn"}, files...)...)
		equal(t, "after `usher erase` and the same files", u.traces(mark, hash), "")
		equal(t, "the server's log names them", n.said(mark), false)
		u.holdsExactly(smallSiteViews)
	})
}

func TestRunningTrainingDoesNotPutThemBack(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		u.run(slices.Concat([]string{"import"}, u.smallSite(), u.doomedFiles())...)
		key, stored := u.newKey("secret"), u.open()
		n, trainer := u.serveOnly(key), u.serve(key, "--role", "train")
		trainer.awaitWords(began)
		trainer.signal(syscall.SIGSTOP)

		erased := make(chan error, 1)
		go func() { erased <- n.EraseUser(t.Context(), doomed) }()
		// If the trainer was stopped inside a transaction, the erasure has to wait for it.
		within(5*time.Second, func() bool { return len(erased) > 0 })
		trainer.signal(syscall.SIGCONT)
		n.ok(<-erased)
		// The model that was under way is published, so that erasures can't starve training.
		n.awaitModelAfter(0)
		equal(t, "their address is known", n.knows(privatePage), false)
		eventually(t, "there is a model without them", func() bool { return !bytes.Contains(storedModel(t, stored), []byte(mark)) })
		eventually(t, "the database holds nothing of them", func() bool { return !bytes.Contains(u.rawBytes(), []byte(mark)) })
	})
}

// knows reports whether a link to a page is rated otherwise than one to a page that does not exist.
func (n *node) knows(address string) bool {
	n.t.Helper()
	links := n.ask(client.Request{Page: page(1), Links: []string{address, "/letters/none"}}).Links
	return links[0].Probability != links[1].Probability || n.ask(client.Request{Page: address}).Notice != n.ask(client.Request{Page: "/letters/none"}).Notice
}

func TestErasedAddressesLeaveTheAnswersAtOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		const laterPage = "/letters/since-training"
		u.run(slices.Concat([]string{"learn"}, u.smallSite(), u.doomedFiles())...)
		key := u.newKey("secret")
		n, other := u.serveOnly(key), u.serveOnly(key)
		n.post(client.Event{User: doomed, Page: laterPage, Referrer: page(1)})
		eventually(t, "both addresses are known", func() bool { return other.knows(privatePage) && other.knows(laterPage) })

		n.ok(n.EraseUser(t.Context(), doomed))
		equal(t, "the node knows either", n.knows(privatePage) || n.knows(laterPage), false)
		eventually(t, "the other node knows neither", func() bool { return !other.knows(privatePage) && !other.knows(laterPage) })
		restarted := u.serveOnly(key)
		equal(t, "a node that starts knows either", restarted.knows(privatePage) || restarted.knows(laterPage), false)
		equal(t, "its model", restarted.model(), 1)
		equal(t, "it knows a public page that they viewed", restarted.knows(page(2)), true)
	})
}

func TestModelsFollowHoweverManyErasuresCome(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		key, stored := u.learnSmallSite(), u.open()
		n := u.serve(key)
		n.ok(n.EraseUser(t.Context(), "stranger"))
		equal(t, "erasures that call for a training", must(stored.State(t.Context())).Erasures, 0)
		erased := 0
		eventually(t, "a model has been published", func() bool {
			erased++
			user := fmt.Sprint("leaver", erased)
			n.post(client.Event{User: user, Page: "/"})
			n.ok(n.EraseUser(t.Context(), user))
			equal(t, "there is a stored model", must(stored.State(t.Context())).Model > 0, true)
			return n.model() > 1
		})
		eventually(t, "the model reflects them all", func() bool { return must(stored.State(t.Context())).ErasuresInModel == int64(erased) })
	})
}

func TestNewPatternTakesAnAddressOutOfEverything(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		u.run(slices.Concat([]string{"learn"}, u.smallSite(), u.doomedFiles()[:1])...)
		equal(t, "the model has the address", bytes.Contains(storedModel(t, u.open()), []byte(privatePage)), true)
		u.apply("[addresses]\npatterns = ['/letters/{id}']")
		equal(t, "places with the address", u.traces(privatePage), "")
	})
}

func TestClientAddressesAreKeptNowhere(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		const network, damaged = "203.0.113.", "203.0.113.9 - - [a line that cannot be read\n"
		u.apply("[site]\norigins = ['https://example.com']")
		u.run("import", u.write("old.log", accessLog(0, 40)+damaged), "--users", u.write("users.csv", userTable(4)))
		public := u.newKey("public")
		n := u.serve(u.newKey("secret"), "--follow", u.write("access.log", accessLog(40, 60)+damaged+accessLog(60, 80)))
		n.postAsTag(public, network+"7", client.Event{ID: "1", Visitor: fmt.Sprintf("tag-%032x", 1), Page: "/"})
		n.request("POST", "/v1/events", "{", "X-Forwarded-For", network+"8")
		awaitViews(t, u.open(), 81)
		n.awaitModelAfter(0)
		_, metrics := n.request("GET", "/metrics", "")
		equal(t, "places with an address", u.traces(network), "")
		n.stop()
		equal(t, "the log or the metrics have an address", strings.Contains(n.log.String()+metrics, network), false)
	})
}

func TestRetention(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		u.run(slices.Concat([]string{"learn"}, u.smallSite(), u.doomedFiles()[:1])...)
		n, stored, db := u.serve(u.newKey("secret")), u.open(), u.sql()
		daysAgo := func(days int) time.Time { return time.Now().AddDate(0, 0, -days) }
		n.post(
			client.Event{Time: daysAgo(31), Visitor: "old", Page: "/"},
			client.Event{Time: daysAgo(29), Visitor: "recent", Page: "/"},
			client.Event{Time: daysAgo(29), User: "u1", Type: client.Form, Form: "transfer", Values: map[string]string{"payee": "Acme"}},
		)
		equal(t, "events kept by default", len(storedEvents(t, stored)), smallSiteViews+5)

		u.apply("[site]\nretention_days = 30")
		eventually(t, "the old link is gone", func() bool { return count(db, `SELECT count(*) FROM links`) == 0 })
		events := u.exported()
		equal(t, "events", len(events), 1)
		equal(t, "the visitor", events[0][1], "recent")
		equal(t, "form entries", count(db, `SELECT count(*) FROM forms`), 1)
		eventually(t, "the model forgets too", func() bool { return !bytes.Contains(storedModel(t, stored), []byte(mark)) })
	})
}

// BenchmarkErasureOnSQLite shows that an erasure's time does not grow with the file.
func BenchmarkErasureOnSQLite(b *testing.B) {
	for _, users := range []int{10_000, 1_000_000} {
		u := newUsher(b, storetest.SQLite(b))
		u.run("import", "--users", u.write("users.csv", userTable(users)))
		n := u.serveOnly(u.newKey("secret"))
		b.Run(fmt.Sprint(users, " users"), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				check(n.EraseUser(b.Context(), fmt.Sprint("u", i)))
			}
		})
	}
}
