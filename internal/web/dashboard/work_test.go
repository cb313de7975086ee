package dashboard_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

// These tests are about what the owner enters: it counts, or it is refused and given back.

func TestEditingADerivedCategoryLeavesTheRest(t *testing.T) {
	s := webtest.Start(t)
	events := "time,visitor,page\n"
	for visitor := range 90 {
		for n := range 8 {
			events += fmt.Sprintf("2025-03-%02dT10:%02d:00Z,v%d,/%s/%s\n", 1+n/2, visitor%30+n, visitor, []string{"garden", "kitchen", "travel"}[visitor%3], []string{"spring", "tools", "tips", "news"}[n%4])
		}
	}
	s.Learn(events)
	segments := len(s.Engine().Model.Segments.Segments)
	o := signIn(t, s.URL, s.Secret)
	o.post("categorize", "former", "Garden", "name", "Garden", "keywords", "garden, tools").shows("waits for the next model")
	s.Learn("")
	o.get("content").shows("<b>Garden</b> <small>6 pages, found in each page's address, with your keywords", "<b>Kitchen</b> <small>4 pages", "<b>Travel</b> <small>4 pages")
	if now := len(s.Engine().Model.Segments.Segments); now != segments || now < 2 {
		t.Errorf("%d segments became %d", segments, now)
	}
}

func TestTheOwnersEntries(t *testing.T) {
	s := webtest.Start(t)
	fill(t, s.Site, 30)
	o := signIn(t, s.URL, s.Secret)

	t.Run("a new category takes no name that is in use", func(t *testing.T) {
		o.t = t
		o.post("categorize", "name", "Green", "keywords", "lawn").shows()
		for _, name := range []string{"Green", "green", "KITCHEN"} {
			o.post("categorize", "name", name, "keywords", "typed words").is(http.StatusBadRequest, "already", ">typed words</textarea>")
		}
		o.post("categorize", "former", "Green", "name", "travel", "keywords", "lawn").is(http.StatusBadRequest, "already")
		if keywords := s.Engine().Settings.Content.Keywords; len(keywords) != 1 || !slices.Equal(keywords["Green"], []string{"lawn"}) {
			t.Errorf("the keywords are %v", keywords)
		}
	})

	t.Run("a declared category outlasts the owner's keywords", func(t *testing.T) {
		o.t = t
		o.post("categorize", "former", "garden", "name", "garden", "keywords", "spade").shows()
		s.Learn("")
		o.post("categorize", "former", "garden", "remove", "yes").shows("<b>garden</b> <small>waits for the next model, declared").hides("spade")
	})

	t.Run("what could only fail is refused", func(t *testing.T) {
		o.t = t
		o.post("allow-origin", "origin", "https://*.example.com").is(http.StatusBadRequest, "wildcard")
		o.post("allow-origin", "origin", s.URL).is(http.StatusBadRequest, "where this dashboard is")
		o.post("public-url", "url", "https://site.test/usher?v=1").is(http.StatusBadRequest, "no query")
		o.post("steer", "page", "https://elsewhere.test/offer", "kind", "pin").is(http.StatusBadRequest)
		o.post("steer", "page", "https://elsewhere.test/offer", "kind", "pin", "anyway", "yes").is(http.StatusBadRequest, "not among")
		o.post("steer", "page", "/gardn/*", "kind", "exclude").is(http.StatusBadRequest, "knows no page", "Add anyway")
		o.post("steer", "page", "/gardn/*", "kind", "exclude", "anyway", "yes").shows("No effect for now")
		o.post("preview", "page", "/", "id", "u1x").is(http.StatusNotFound, "Nothing is held").hides("Where they go next")
		o.get("preview?page=/gardn/1").shows("knows no public page")
	})

	t.Run("a reload makes no second key, and the list tells keys apart", func(t *testing.T) {
		o.t = t
		reloaded := o.tab()
		key := regexp.MustCompile(`usher_secret_\w+`).FindString(o.post("create-key", "kind", "secret", "name", "Shop").shows(">new<").text)
		reloaded.post("create-key", "kind", "secret", "name", "Shop").is(http.StatusConflict, "<b>Shop</b> <code>usher_secret_…"+key[len(key)-4:])
		if keys := len(s.Current().Keys); keys != 4 {
			t.Errorf("3 keys became %d", keys)
		}
	})

	t.Run("erasing a visitor names the user who stays", func(t *testing.T) {
		o.t = t
		s.OK(s.Secret, "POST /v1/events", `{"events": [{"visitor": "phone", "page": "/"}, {"visitor": "phone", "user": "u2", "page": "/offer"}]}`)
		o.post("people", "id", "phone").shows("Erase the visitor phone?", "Signed in as", `value="u2"`, "signed-in events stay").hides("registration, form entries and linked")
		o.post("erase", "as", "visitor", "id", "phone").shows("What is held under a user stays")
		o.post("erase", "as", "visitor", "id", "phone").is(http.StatusNotFound, "Nothing was left")
		o.post("people", "id", "u2").shows("u2@site.test")
	})

	t.Run("a mail address finds its users", func(t *testing.T) {
		o.t = t
		o.post("people", "id", "U3@site.test").shows("User u3", `name="id" value="u3"`)
		o.post("preview", "page", "/", "id", "u3@site.test").shows("/garden/")
		webtest.Must(t, s.AsOwner().UpdateUser(t.Context(), "u4", func(u *site.User) { u.Email = "u3@site.test" }))
		o.post("people", "id", "u3@site.test").shows("Several users", `value="u3"`, `value="u4"`).hides("Erase for good")
	})
}

func TestSetUpSaysWhetherTheTagWorksNow(t *testing.T) {
	s := webtest.Start(t)
	o := signIn(t, s.URL, s.Secret)
	view := func(key, visitor string) {
		s.OK(key, "POST /v1/events", `{"events": [{"page": "/", "visitor": "`+visitor+`"}]}`)
	}
	view(s.Public, "")
	o.get("setup").shows("It works", "0.0% of the tag's latest 1 view came with consent", "push([&#34;consent&#34;, true])")
	s.Learn("")
	o.get("overview").shows("0.0% of the tag's 1 view came with consent", "people, sessions, segments and the hold-out do not grow", "usherCalls")

	o.post("revoke-key", "key", s.Public).shows("the site has no public key").hides("It works")
	key := regexp.MustCompile(`usher_public_\w+`).FindString(o.post("create-key", "kind", "public").shows("Waiting").hides("It works").text)
	view(key, site.TagVisitorPrefix+strings.Repeat("a", 32))
	o.get("arrival-state").shows("It works", "50.0% of the tag's latest 2 views")
	o.post("remove-origin", "remove", webtest.Origin).shows("no origin is allowed").hides("It works")
}
