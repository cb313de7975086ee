package service

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/store/storetest"
)

// A fleet is a database of small sites, with a command's hold on each.
type fleet struct {
	*testing.T
	database string
	sites    []*Site
	keys     []string
}

func (f *fleet) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func newFleet(t *testing.T, size int) *fleet {
	f := &fleet{T: t, database: storetest.SQLite(t)}
	command := f.node(Options{})
	for i := range size {
		s, err := command.Site(t.Context(), fmt.Sprint("s", i))
		f.ok(err)
		f.ok(s.Settings.AllowOrigin(t.Context(), fmt.Sprintf("https://s%d.test", i)))
		key, err := s.Keys.Create(t.Context(), site.SecretKey)
		f.ok(err)
		_, err = s.store.Events.Append(t.Context(), []site.Event{{Time: site.Now() - 9*site.Day, Person: site.Person{User: "ann"}, Page: "/"}})
		f.ok(err)
		f.sites, f.keys = append(f.sites, s), append(f.keys, key)
	}
	return f
}

func (f *fleet) node(o Options) *Service {
	s, err := Open(f.Context(), f.database, o)
	f.ok(err)
	f.Cleanup(func() { s.Close() })
	return s
}

func (f *fleet) ask(node *Service, i int) Caller {
	f.Helper()
	caller, err := node.Authenticate(f.Context(), f.keys[i], "")
	f.ok(err)
	return caller
}

// idle runs the eviction as if the sites had last been used long ago, in the order of their names.
func (f *fleet) idle(node *Service) {
	for i, e := range node.sites.all() {
		e.asked.Store(false)
		e.lastUsed = time.Unix(int64(i), 0)
	}
	f.ok((&worker{node: node}).evict(f.Context()))
}

func (f *fleet) hasLoaded(node *Service, want string) {
	f.Helper()
	var names []string
	for _, s := range node.loadedSites() {
		names = append(names, s.Name())
	}
	if got := strings.Join(names, " "); got != want {
		f.Fatalf("%q are loaded, want %q", got, want)
	}
}

func TestIdleSitesAreDroppedAndComeBack(t *testing.T) {
	f, ctx := newFleet(t, 7), t.Context()
	node := f.node(Options{Memory: 1})
	runtime.GC() // which measures the heap
	_, err := node.Site(ctx, "s1")
	f.ok(err)
	f.ok(node.Load(ctx))
	f.hasLoaded(node, "s0 s1 s2 s3")
	if !node.KnowsOrigin("https://s6.test") {
		t.Error("the origin of a site that is not loaded is unknown")
	}

	post := func() site.Frequency {
		browser := f.ask(node, 0)
		browser.Grant = auth.Grant{Sender: auth.Sender{Network: netip.MustParsePrefix("192.0.2.1/32")}}
		events := []site.Event{{Page: "/offer"}}
		_, err := browser.Record(ctx, events)
		f.ok(err)
		return events[0].Frequency
	}
	post()
	dropped := weak.Make(f.ask(node, 0).Site.store)
	for i := range f.sites {
		f.ask(node, i)
	}
	f.ok((&worker{node: node}).evict(ctx))
	f.hasLoaded(node, "s0 s1 s2 s3 s4 s5 s6") // all are in use
	node.away.Store(true)
	f.idle(node)
	f.hasLoaded(node, "s0 s1 s2 s3 s4 s5 s6")
	node.away.Store(false)
	f.idle(node)
	f.hasLoaded(node, "s1 s3 s4 s5 s6")
	for deadline := time.Now().Add(time.Minute); dropped.Value() != nil; time.Sleep(10 * time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatal("a dropped site is still in memory")
		}
	}

	if post() != site.Repeated {
		t.Error("the frequency cap forgot a network while the site was out of memory")
	}
	f.ok(f.sites[2].Keys.Revoke(ctx, f.keys[2]))
	f.ok(node.watch(ctx))
	if _, err := node.Authenticate(ctx, f.keys[2], ""); !errors.Is(err, auth.ErrUnauthorized) {
		t.Errorf("a key that was revoked meanwhile gave %v", err)
	}
	f.hasLoaded(node, "s0 s1 s3 s4 s5 s6")

	// The dashboard lists every site, and loads only the one that is opened.
	code, err := f.sites[2].Passes.Code(ctx)
	f.ok(err)
	token, err := node.SignIn(ctx, code)
	f.ok(err)
	session, err := node.Session(ctx, token)
	f.ok(err)
	f.hasLoaded(node, "s0 s1 s3 s4 s5 s6")
	if opened, err := session.Open(ctx, "s2"); err != nil || !opened.Loaded() || len(session.Sites) != len(f.sites) {
		t.Errorf("opening a site gave %v, and the session has %v", err, session.Sites)
	}
}

func TestJobsReachSitesThatAreNotLoaded(t *testing.T) {
	f, ctx := newFleet(t, 2), t.Context()
	node := f.node(Options{})
	jobs := (&worker{node: node}).jobs(ServeAndTrain)
	round := func() {
		for _, j := range jobs {
			f.ok(j.run(ctx))
		}
	}
	folder := t.TempDir()
	f.ok(os.WriteFile(filepath.Join(folder, "index.html"), []byte("<title>Home</title><p>Welcome"), 0o600))
	f.ok(store.WriteNote(ctx, f.sites[0].store.Notes, "page sources", ingest.PageSources{folder: time.Now().Add(-2 * time.Hour)}))
	round()
	if pages, _, err := f.sites[0].store.Catalogue.List(ctx, 0); err != nil || len(pages) != 1 {
		t.Errorf("a source that was due gave %d pages (%v)", len(pages), err)
	}
	f.ok(f.sites[1].Settings.ApplyTOML(ctx, []byte("site.retention_days = 5")))
	round()
	for i, want := range []int{1, 0} {
		state, err := f.sites[i].store.State(ctx)
		f.ok(err)
		held, err := f.sites[i].store.Events.OfPerson(ctx, site.Person{User: "ann"})
		if f.ok(err); state.Model != 1 || len(held.Events) != want {
			t.Errorf("site %d has model %d, and %d events", i, state.Model, len(held.Events))
		}
	}
	f.hasLoaded(node, "")
}

func TestNodesShareOneFairQueue(t *testing.T) {
	f, ctx := newFleet(t, 3), t.Context()
	var trained []string
	a, b := f.node(Options{}), f.node(Options{})
	step := func(node *Service) {
		before, err := node.store.States(ctx)
		f.ok(errors.Join(err, node.poll(ctx), (&worker{node: node}).trainNext(ctx)))
		after, err := node.store.States(ctx)
		f.ok(err)
		for i := range after {
			if after[i].Model != before[i].Model {
				trained = append(trained, after[i].Site)
			}
		}
	}
	change := func(i, clusters int) {
		f.ok(f.sites[i].Settings.ApplyTOML(ctx, fmt.Append(nil, "navigation.clusters = ", clusters)))
	}
	_, release, _, err := f.sites[0].store.Locks.Try(ctx, "train")
	f.ok(err)
	step(a) // passes over the site that is locked
	release()
	change(1, 2)
	step(b)
	change(0, 2)
	step(a) // s2 has waited longest, though the others are due again
	step(b)
	step(a)
	step(b)
	step(f.node(Options{})) // a new node trains nothing again
	if want := []string{"s1", "s0", "s2", "s1", "s0"}; !slices.Equal(trained, want) {
		t.Errorf("the trainings were %v, want %v", trained, want)
	}
}
