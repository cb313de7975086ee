package site

import (
	"errors"
	"strings"
	"testing"
)

func testRules() *AddressRules {
	s := DefaultSettings()
	s.Site.Origins = []string{"https://www.example.com"}
	s.Addresses.Patterns = []string{"/accounts/overview", "/accounts/{id}"}
	return s.AddressRules()
}

func TestCanonical(t *testing.T) {
	for _, c := range []struct{ raw, page, search string }{
		{"https://Example.com", "/", ""},
		{"/docs/index.html#top", "/docs/", ""},
		{"docs//a/../b/", "/docs/b/", ""},
		{"/shop;jsessionid=77AB", "/shop", ""},
		{"/caf%c3%a9/%7eann", "/caf%C3%A9/~ann", ""},
		{"/café au lait", "/caf%C3%A9%20au%20lait", ""},
		{"/a%2fb/100%", "/a%2Fb/100%25", ""},
		{"/?view=full&utm_source=x&token=secret&id=7", "/?id=7&view=full", ""},
		{"/find?q=Fixed+%20Rate&email=a@b.c", "/find", "fixed rate"},
		{"/accounts/4471/statement?id=9", "/accounts/{id}/statement", ""},
		{"/accounts/overview?page=2", "/accounts/overview?page=2", ""},
		{"/news/rates?s=09", "/news/rates", ""},
		{"/accounts/", "/accounts/", ""},
		{"/<script>\x1b", "/%3Cscript%3E%1B", ""},
	} {
		if page, search, err := testRules().Canonical(c.raw); page != c.page || search != c.search || err != nil {
			t.Errorf("%q gave %q, %q, %v; want %q, %q", c.raw, page, search, err, c.page, c.search)
		}
	}
	if _, _, err := testRules().Canonical("/" + strings.Repeat("a", MaxAddressBytes)); !errors.Is(err, ErrInvalid) {
		t.Errorf("an address past the limit gave %v", err)
	}
}

func FuzzCanonical(f *testing.F) {
	for _, seed := range []string{"/a/./b%2e/%2e%2e/index.html?p=%zz", "http://u@h:1/;sid=1", "//evil.example/x", "/\\evil", "/index.html/."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		page, _, err := testRules().Canonical(raw)
		if err != nil {
			return
		}
		if again, _, _ := testRules().Canonical(page); again != page {
			t.Errorf("%q gave %q, and that gave %q", raw, page, again)
		}
		if page[0] != '/' || strings.HasPrefix(page, "//") || strings.ContainsAny(page, "\\\"<> \n") {
			t.Errorf("%q gave %q, which could lead off the site", raw, page)
		}
	})
}

func TestLocal(t *testing.T) {
	for raw, want := range map[string]string{
		"/a#b": "/a", "http://example.com:80/a": "/a", "https://staging.test/a": "/a",
		"https://search.test/a": "", "//search.test/a": "", "mailto:a@example.com": "", "": "", "-": "",
	} {
		if got := testRules().Local(raw, "https://staging.test/"); got != want {
			t.Errorf("%q gave %q, want %q", raw, got, want)
		}
	}
}

func TestKindsOfAddress(t *testing.T) {
	for name, c := range map[string]struct {
		is      func(string) bool
		yes, no string
	}{
		"private": {IsPrivate,
			"/wp-admin/ /wp-login.php /user/sign-in /api/v2/me /post/7/preview /?view=login /r/9f86d081884c7d659a2f /s/kQ3xZp9LmW2vRt7Yb4Nc /o/123e4567-e89b-12d3-a456-426614174000",
			"/ /administration-costs /capital /blog/2024/05/top-10-tips-for-2024 /wiki/Charles_II_of_England /docs/XMLHttpRequestUpload /shuttle/sts-70-day-03-highlights.html /item/87a99ad922"},
		"gate": {IsGate, "/admin/ /en/login /wp-login.php?x=1", "/admin.html /api/users /docs/guides/login /o/123e4567-e89b-12d3-a456-426614174000"},
		"action": {IsAction,
			"/logout /account/sign-out /cart/add /post/7/delete /download/app /files/report.pdf /addToCart.php /logout.html /?view=delete /deleteuser.php?id=3 /addtocart /account/logout_user.html " +
				"/abmelden/ /konto/Abmelden.aspx /in-den-warenkorb?id=3 /fr/d%C3%A9connexion /mon-panier /ajouter-au-panier /cerrar-sesion /sair /winkelwagen " +
				"/logga-ut /%D0%BA%D0%BE%D1%80%D0%B7%D0%B8%D0%BD%D0%B0/ /退出登录 /cikis /artikel/7/loeschen https://shop.example.com/kasse/",
			"/ /cartoons /deleted-scenes /news/outlook /sql-delete.html /blog/how-to-delete-an-account " +
				"/panier-en-osier /sparkasse /como-sair-de-casa /so-melden-sie-ihr-auto-ab /mon-avis /la /catalog-outlet https://download.example.com/"},
	} {
		for _, address := range strings.Fields(c.yes + " " + c.no) {
			if want := strings.Contains(" "+c.yes+" ", " "+address+" "); c.is(address) != want {
				t.Errorf("%s: %s is %v", address, name, !want)
			}
		}
	}
}

func TestSeparateOrigins(t *testing.T) {
	s := DefaultSettings()
	s.Site.Origins = []string{"http://localhost:3000", "https://docs.test", "https://blog.test", "https://staging.test"}
	s.Site.Mirrors = []string{"https://staging.test"}
	s.Addresses.Patterns = []string{"/accounts/{id}"}
	if got := s.AddressRules().Local("https://blog.test/a", ""); got != "/a" {
		t.Errorf("before it has pages, an origin's address is %q", got)
	}
	importing := s.AddressRules().ForPages()
	s.Site.SeparateOrigins = []string{"https://blog.test", "https://staging.test"}
	for _, rules := range []*AddressRules{importing, s.AddressRules()} {
		for _, c := range []struct{ link, current, want string }{
			{"https://www.docs.test/a", "", "/a"},
			{"https://staging.test/a", "", "/a"},
			{"http://localhost:3000/a", "", "/a"},
			{"http://WWW.blog.test/a/index.html?utm=1", "/", "https://blog.test/a/"},
			{"/a", "https://blog.test/b", "https://blog.test/a"},
			{"//docs.test/a", "https://blog.test/b", "/a"},
			{"/accounts/7", "https://blog.test/", "https://blog.test/accounts/{id}"},
		} {
			if got := rules.Local(c.link, c.current); got != c.want {
				t.Errorf("%s on %q is %q, want %q", c.link, c.current, got, c.want)
			}
		}
		if link, pooled := rules.Link("/a"), rules.Pool("https://blog.test/accounts/7"); link != "https://docs.test/a" || pooled != "https://blog.test/accounts/{id}" {
			t.Errorf("got %q and %q", link, pooled)
		}
	}
}
