package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/usher/internal/site"
)

func isError(t failer, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("%s: got error %v, want %v", what, err, want)
	}
}

func sitesAreApart(t *testing.T, dsn string) {
	ctx := t.Context()
	a := open(t, dsn)
	b := must(a.store.Site(ctx, "Zürich's shop"))
	post(t, a, withID("1", visit("v", "u", 0, "/a")), entry("u", "pay", 0, site.Values{"to": "Acme"}))
	equal(t, "the other site's events", everything(t, b), nil)
	equal(t, "the other site's links", must(b.Events.Links(ctx)), site.Links{})
	equal(t, "the other site's forms", valuesOf(t, b, "u", "pay"), nil)
	equal(t, "the same id on the other site", post(t, b, withID("1", visit("v", "u", 0, "/b"))).Duplicates, 0)
	must(b.People.Erase(ctx, site.Person{User: "u"}))
	equal(t, "the trail after the other site's erasure", trail(t, a, "", "u"), "/a")

	again := open(t, dsn)
	equal(t, "the secret", again.Secret(), a.Secret())
	equal(t, "the sites share a secret", bytes.Equal(a.Secret(), b.Secret()), false)
	equal(t, "states", must(again.store.States(ctx)), []State{
		{Site: "Zürich's shop", Position: 1, Erasures: 1},
		{Site: "default", Position: 2, Forms: 1},
	})
	_, err := a.store.Site(ctx, "")
	isError(t, "a site without a name", err, site.ErrInvalid)
}

func settingsLieOverDefaults(t *testing.T, dsn string) {
	ctx := t.Context()
	a, b := open(t, dsn), open(t, dsn)
	want := site.DefaultSettings()
	equal(t, "a new site's settings", must(a.Settings.Read(ctx)), want)
	change := func(s *site.Settings) error {
		s.Addresses.PageParameters = []string{"sku"}
		s.Logs.TrustedProxies = []string{}
		s.Navigation.Prefetch = 0
		s.Content.Boost = map[string]float64{"/offers/*": 2}
		s.Templates.Style = "a {\r\n content: '\\\"\"\"' }\n"
		return nil
	}
	check(change(&want))
	check(a.Settings.Update(ctx, change))
	check(a.Settings.Update(ctx, change))
	equal(t, "the settings", must(b.Settings.Read(ctx)), want)
	isError(t, "a refused change", a.Settings.Update(ctx, func(s *site.Settings) error {
		s.Site.Title = "lost"
		return site.ErrForbidden
	}), site.ErrForbidden)
	equal(t, "the revision after one real change", state(t, a).Settings, 1)

	var writers sync.WaitGroup
	for _, s := range []*Site{a, b, a, b, a, b} {
		writers.Go(func() { check(s.Settings.Update(ctx, func(s *site.Settings) error { s.Mail.Items++; return nil })) })
	}
	writers.Wait()
	equal(t, "six increments", must(a.Settings.Read(ctx)).Mail.Items, want.Mail.Items+6)
}

func keysComeAndGo(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	_, key, err := site.NewKey(site.PublicKey)
	check(err)
	check(s.Keys.Add(ctx, key))
	isError(t, "adding it again", s.Keys.Add(ctx, key), site.ErrInvalid)
	equal(t, "keys", must(s.Keys.List(ctx)), []site.Key{key})
	check(s.Keys.Revoke(ctx, key.ID))
	isError(t, "revoking it again", s.Keys.Revoke(ctx, key.ID), site.ErrNotFound)
	equal(t, "keys", must(s.Keys.List(ctx)), nil)
	equal(t, "the revision", state(t, s).Keys, 2)
}

func pagesChangeByRevision(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	since := func(after int64) (pages []site.Page) {
		revision := must(s.Catalogue.Since(ctx, after, func(p site.Page) error { pages = append(pages, p); return nil }))
		equal(t, "the revision", revision, state(t, s).Pages)
		return pages
	}
	var pages []site.Page
	for i := range 75 {
		pages = append(pages, site.Page{URL: fmt.Sprintf("/%c", 'A'+i), Text: "a\x00b", Links: []string{"/"}, Published: noon})
	}
	equal(t, "new pages", must(putPages(ctx, s, append([]site.Page{{URL: "/Z", Title: "replaced"}}, pages...))), 75)
	equal(t, "equal pages", must(putPages(ctx, s, pages)), 0)
	equal(t, "all pages", since(0), pages)
	equal(t, "pages since", since(1), nil)
	pages[40].Gone, pages[3].Title = true, "New"
	equal(t, "changed pages", must(putPages(ctx, s, []site.Page{pages[40], pages[3], pages[4]})), 2)
	equal(t, "pages since", since(1), []site.Page{pages[3], pages[40]})
}

func importsRespectUsers(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	file := []site.User{{ID: "b", Email: "b@example.com", Lists: []string{"news"}}, {ID: "2020-01-02", Attributes: site.Attributes{"age": "40"}}}
	equal(t, "new users", must(putUsers(ctx, s, file, true)), 2)
	equal(t, "equal users", must(putUsers(ctx, s, file, true)), 0)
	_, err := s.People.User(ctx, "c")
	isError(t, "an unknown user", err, site.ErrNotFound)
	isError(t, "unsubscribing an unknown user", s.People.Unsubscribe(ctx, "c"), site.ErrNotFound)

	check(s.People.Unsubscribe(ctx, "b"))
	answered := must(s.People.User(ctx, "b"))
	equal(t, "lists", answered.Lists, nil)
	answered.Interests = site.Interests{"Savings": 1}
	must(putUsers(ctx, s, []site.User{answered}, false))
	equal(t, "users changed by the old file", must(putUsers(ctx, s, file, true)), 0)
	var changed []site.User
	equal(t, "the revision", must(s.People.Users(ctx, 1, func(u site.User) error { changed = append(changed, u); return nil })), 3)
	equal(t, "changed users", changed, []site.User{answered})

	must(putUsers(ctx, s, file[:1], false))
	must(putUsers(ctx, s, file, true))
	equal(t, "the user who subscribed again", must(s.People.User(ctx, "b")), file[0])
}

func modelVersionsAreNeverReused(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	before := state(t, s)
	must(s.Models.Put(ctx, randomBytes(3*modelPartBytes), before))
	want := randomBytes(modelPartBytes + 1)
	must(s.Models.Put(ctx, want, before))
	version, data, err := s.Models.Latest(ctx)
	check(err)
	equal(t, "the version", version, 2)
	equal(t, "the model is the latest", bytes.Equal(data, want), true)

	post(t, s, visit("", "ann", 0, "/ann"), visit("", "bob", 0, "/bob"))
	must(s.People.Erase(ctx, site.Person{User: "ann"}))
	equal(t, "the version after an erasure", state(t, s).Model, 2)
	withoutAnn := state(t, s)
	must(s.People.Erase(ctx, site.Person{User: "bob"}))
	hidden := func() [2]bool {
		erased := must(s.People.Erased(ctx, 0, state(t, s).Erasures))
		return [2]bool{erased("/ann"), erased("/bob")}
	}
	equal(t, "addresses to hide", hidden(), [2]bool{true, true})
	equal(t, "a model whose training an erasure overtook", must(s.Models.Put(ctx, []byte("m"), withoutAnn)), 3)
	equal(t, "addresses to hide from it", hidden(), [2]bool{false, true})
	_, err = s.Models.Put(ctx, want, before)
	isError(t, "a model that would bring ann back", err, errStale)

	last := state(t, s)
	for _, kept := range []int{1, modelPartBytes + 1, modelPartBytes} {
		_, start, err := s.Models.Latest(ctx)
		check(err)
		must(s.Models.PutFrom(ctx, kept, want, state(t, s)))
		_, data, err = s.Models.Latest(ctx)
		check(err)
		equal(t, "the model has the last one's start, and then the rest", bytes.Equal(data, append(start[:kept], want...)), true)
	}
	_, err = s.Models.PutFrom(ctx, 1, want, last)
	isError(t, "the rest of a model that has been replaced", err, errStale)
}

func notesAndMailAreTakenOnce(t *testing.T, dsn string) {
	ctx := t.Context()
	a, b := open(t, dsn), open(t, dsn)
	check(a.Notes.Put(ctx, "link", nil))
	equal(t, "an empty note", len(must(b.Notes.Get(ctx, "link"))), 0)
	check(a.Notes.Put(ctx, "link", []byte("x")))
	var notes, mails atomic.Int32
	var takers sync.WaitGroup
	for _, s := range []*Site{a, b, a, b} {
		takers.Go(func() {
			if value, _ := s.Notes.Take(ctx, "link"); string(value) == "x" {
				notes.Add(1)
			}
			if must(s.Mail.Claim(ctx, "news 1", "u")) {
				mails.Add(1)
			}
		})
	}
	takers.Wait()
	equal(t, "notes and mails taken", [2]int32{notes.Load(), mails.Load()}, [2]int32{1, 1})
	_, err := a.Notes.Get(ctx, "link")
	isError(t, "a taken note", err, site.ErrNotFound)
	check(a.Mail.Release(ctx, "news 1", "u"))
	equal(t, "a claim after release", must(b.Mail.Claim(ctx, "news 1", "u")), true)
	must(a.People.Erase(ctx, site.Person{User: "u"}))
	equal(t, "a claim after erasure", must(b.Mail.Claim(ctx, "news 2", "u")), false)
}

// putUsers replaces each registration whole. Outside an import, its lists count as just chosen.
func putUsers(ctx context.Context, s *Site, users []site.User, imported bool) (changed int, err error) {
	changes := make([]UserChange, len(users))
	for i, user := range users {
		changes[i] = UserChange{ID: user.ID, Apply: func(u *site.User) { *u = user }, OptIn: !imported}
	}
	return s.People.UpdateUsers(ctx, changes, imported)
}

func putPages(ctx context.Context, s *Site, pages []site.Page) (int, error) {
	changed, err := s.Catalogue.Merge(ctx, pages, func(_ *site.Page, news site.Page) site.Page { return news })
	return len(changed), err
}
